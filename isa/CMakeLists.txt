warpsim_layer(isa FOLDERS . lanes USES warpsim_support)
