# Sourced by .ci/run: installs the programs that optional tests need into $tools, once.
sudo=$([ "$(id -u)" = 0 ] || echo sudo)
missing=()
for pair in chromium:chromium bwrap:bubblewrap java:default-jre-headless node:nodejs npx:npm; do
    command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
done
if [ ${#missing[@]} -gt 0 ]; then
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}" >/dev/null
fi
command -v micromamba >/dev/null || { echo ".ci/run needs micromamba on PATH." >&2; exit 1; }

# environment NAME "CONDA PACKAGES" "PIP PACKAGES"
environment() {
    local folder=$tools/$1
    [ "$(cat "$folder/installed" 2>/dev/null)" = "$*" ] && return
    rm -rf "$folder"
    micromamba create --yes --quiet --prefix "$folder" --channel conda-forge $2
    [ -z "$3" ] || "$folder/bin/python" -m pip install --quiet $3
    echo "$*" >"$folder/installed"
}
environment programs "actionlint seaweedfs" ""
environment resolver "python=3.11 pip" "uv==0.13.15"
environment tf2 "python=3.11 pip" "tensorflow-cpu==2.21.0 pillow pandas grain==0.2.19 tfrecord==1.14.6"
environment tf1 "python=3.7 pip" "tensorflow-cpu==1.15.0 protobuf==3.20.3 numpy==1.18.5"
environment torch "python=3.11 pip" "torch==2.13.0 keras==3.16.0 cloudpickle google-crc32c"
environment newest "python=3.13 pip" ""
environment colab "python=3.13 pip" "$(grep -v '^#' tests/hosted/colab.txt)"

export PATH="$PATH:$tools/programs/bin:$tools/resolver/bin"
export MINIDATA_TF2_PYTHON=$tools/tf2/bin/python MINIDATA_TF1_PYTHON=$tools/tf1/bin/python
export MINIDATA_NEWEST_PYTHON=$tools/newest/bin/python MINIDATA_TORCH_PYTHON=$tools/torch/bin/python
export MINIDATA_COLAB_PYTHON=$tools/colab/bin/python
