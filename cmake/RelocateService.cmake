# CPack runs this on the staged files. The unit names the prefix that the build was configured for.
file(GLOB_RECURSE unit ${CPACK_TEMPORARY_DIRECTORY}/*/poise-govern.service)
file(READ ${unit} text)
string(REGEX REPLACE "ExecStart=[^ ]+" "ExecStart=/usr/bin/poise" text "${text}")
file(WRITE ${unit} "${text}")
