warpsim_layer(frontends FOLDERS api ptx launch compiler fatbin USES warpsim_traces)
