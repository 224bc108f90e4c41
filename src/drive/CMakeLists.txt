find_package(Eigen3 3.3 CONFIG REQUIRED)

poise_library(drive
  SOURCES
    calibrate.cpp
    controllers.cpp
    drive.cpp
    drive_log.cpp
    fitted_model.cpp
    identify.cpp
    linux_link.cpp
    live_rig.cpp
    loop.cpp
    lqr.cpp
    rig_environment.cpp
    rig_file.cpp
    serial_link.cpp
    supervisor.cpp
    virtual/apparatus.cpp
    virtual/server.cpp
  LINKS poise_train poise_tabular)
target_link_libraries(poise_drive PRIVATE Eigen3::Eigen)
# The matrices are small, so Eigen's vector code would only cost time to compile.
target_compile_definitions(poise_drive PRIVATE EIGEN_DONT_VECTORIZE EIGEN_MPL2_ONLY)
