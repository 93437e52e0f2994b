warpsim_layer(models USES warpsim_isa)
