# The npm package and the site. They share one build of the libraries.
