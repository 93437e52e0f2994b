warpsim_layer(tools FOLDERS cli USES warpsim_frontends)
