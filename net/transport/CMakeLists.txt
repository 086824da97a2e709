tsp_add_library(net DESCRIPTION "Online races over UDP, for those who know the code"
                USES session PACKAGES libenet libsodium)
