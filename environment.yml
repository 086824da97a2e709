# The compilers and libraries for Linux systems other than Debian; see docs/platforms.md.
name: truespin
channels: [conda-forge]
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - pkg-config
  - git
  - python
  - jinja2  # for glad
  - libode
  - jansson
  - expat
  - zlib
  - libsodium
  - assimp
  - draco
  - meshoptimizer
  - libwebp-base
  - glfw
  - libegl-devel
  - libgl-devel
  - mesalib
  - xorg-libx11
  - xorg-xorgproto
  - openal-soft
  - matplotlib-base  # only for its copy of the DejaVu fonts
  - cmocka
