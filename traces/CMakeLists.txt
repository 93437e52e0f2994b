warpsim_layer(traces USES warpsim_check warpsim_timing ZLIB::ZLIB)
