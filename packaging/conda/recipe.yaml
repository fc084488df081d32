# Packs the portable build that `./dev conda` has made.
package:
  name: lanewise
  version: ${{ env.get("LANEWISE_VERSION") }}

build:
  script:
    content: '"$CMAKE" --install "$TREE" --prefix "$PREFIX" --strip'
    env:
      CMAKE: ${{ env.get("LANEWISE_CMAKE") }}
      TREE: ${{ env.get("LANEWISE_TREE") }}
  dynamic_linking:
    # The binaries find each other by relative paths already.
    binary_relocation: false

requirements:
  run:
    - __glibc >=2.28
    - ocl-icd

tests:
  - script:
      - lanewise info | grep "conda. finds this driver"

about:
  summary: OpenCL driver for CPUs, and kernel compiler for GPUs
  license: MIT
