warpsim_layer(traces USES warpsim_sim ZLIB::ZLIB)
