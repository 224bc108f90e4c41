poise_test(deploy
  SOURCES
    deploy_test.cpp
  LINKS poise_deploy)
