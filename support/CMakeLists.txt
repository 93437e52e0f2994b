warpsim_layer(support USES PkgConfig::CJSON Threads::Threads m)
