#!/usr/bin/env bash
# Gradescope runs this once, as root, to make the image that grades each submission.
set -euo pipefail
cd "$(dirname "$0")"
# shellcheck source=/dev/null
. ./settings

# A base image of your own may have the program already.
if [ "$(cudalearn --version 2>/dev/null)" != "${version:?}" ]; then
    # Not every unpacker keeps the modes of files.
    chmod -R +x cudalearn/quickstart cudalearn/build-aux
    cudalearn/quickstart --build
    PATH=$PWD/cudalearn/build:$PATH
fi

cudalearn verify --backend sim --course course "${lesson:?}" --seed "${seed:?}"

# Grading needs none of these, and what is not there cannot leak. From now on, the starter and a
# small trial file show whether the tools work.
rm -rf course/kernels/*/{solution.cu,solution,mistakes,alternatives}
