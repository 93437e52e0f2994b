warpsim_layer(models USES warpsim_isa)
warpsim_layer(lowering FOLDERS lowering USES warpsim_models)
warpsim_embed(warpsim_models BUILT_IN_MACHINES machines *.json)
warpsim_embed(warpsim_models BUILT_IN_COSTS costs *.json)
