warpsim_layer(sim FOLDERS . engine observers observers/check timing USES warpsim_models Threads::Threads)
# Registers and memory are read as whatever type an instruction names.
target_compile_options(warpsim_sim PRIVATE -fno-strict-aliasing)

# Builds the simd/ folders once more, for one kind of processor.
function(add_simd_variant name)
  file(GLOB sources CONFIGURE_DEPENDS engine/simd/*.c timing/simd/*.c)
  add_library(warpsim_${name} OBJECT ${sources})
  target_include_directories(warpsim_${name} PRIVATE $<TARGET_PROPERTY:warpsim_sim,INCLUDE_DIRECTORIES>)
  target_compile_definitions(warpsim_${name} PRIVATE SIMD_VARIANT=${name})
  target_compile_options(warpsim_${name} PRIVATE ${ARGN} -fno-strict-aliasing -fno-trapping-math -fno-stack-protector)
  if(NOT WARPSIM_SANITIZE)
    target_compile_options(warpsim_${name} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3>)
  endif()
  target_sources(warpsim_sim PRIVATE $<TARGET_OBJECTS:warpsim_${name}>)
endfunction()

add_simd_variant(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT WARPSIM_PORTABLE)
  target_compile_definitions(warpsim_sim PRIVATE HAS_X86_VARIANTS)
  set(avx2 -mavx2 -mfma -mbmi -mbmi2 -mlzcnt -mpopcnt -mf16c -fcf-protection=none)
  add_simd_variant(avx2 ${avx2})
  add_simd_variant(avx512 ${avx2} -mavx512f -mavx512vl -mavx512bw -mavx512dq -mavx512cd -mprefer-vector-width=512)
endif()
