warpsim_layer(support USES PkgConfig::CJSON m)
