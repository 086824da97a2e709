# The npm package and the site. They share one build of the libraries.
add_subdirectory(site)
