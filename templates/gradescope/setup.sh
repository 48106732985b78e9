#!/usr/bin/env bash
# Gradescope runs this once, as root, to make the image that grades each submission.
set -euo pipefail
cd "$(dirname "$0")"
# shellcheck source=/dev/null
. ./settings

# A base image of your own may have the program already.
if [ "$(cudalearn --version 2>/dev/null)" != "${version:?}" ]; then
    cudalearn/quickstart --build
    ln -sf "$PWD/cudalearn/build/cudalearn" /usr/local/bin/cudalearn
    hash -r
fi

cudalearn verify --backend sim --course course "${lesson:?}" --seed "${seed:?}"

# Grading needs none of these, and what is not there cannot leak.
rm -rf "course/kernels/$lesson"/{solution.cu,mistakes} cudalearn/kernels
