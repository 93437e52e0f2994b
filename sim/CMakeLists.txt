warpsim_layer(sim FOLDERS . engine observers USES warpsim_models Threads::Threads)
