warpsim_layer(isa USES warpsim_support)
