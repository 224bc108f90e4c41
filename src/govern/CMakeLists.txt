poise_library(govern
  SOURCES
    activity.cpp
    actuator.cpp
    capture.cpp
    drive.cpp
    governor.cpp
    hardware.cpp
    mounts.cpp
    runtime_pm.cpp
    service.cpp
    settings.cpp
    state_file.cpp
    status.cpp
    steward.cpp
    store.cpp
    system.cpp
    traffic.cpp
  LINKS poise_power poise_measure ZLIB::ZLIB)

configure_file(poise-govern.service.in poise-govern.service @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/poise-govern.service DESTINATION lib/systemd/system
        COMPONENT program)
