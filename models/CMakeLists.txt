warpsim_layer(models FOLDERS . assembler USES warpsim_isa)
warpsim_embed(warpsim_models BUILT_IN_MACHINES machines *.json)
warpsim_embed(warpsim_models BUILT_IN_COSTS costs *.json)
