# Shared by the scripts beside it, which source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

library_packages=(g++ cmake ninja-build ocl-icd-opencl-dev opencl-clhpp-headers libboost-dev
                  pocl-opencl-icd)
test_packages=(catch2 oclgrind liboclgrind-dev llvm-14-dev python3 libglm-dev libeigen3-dev
               libopenmpi-dev openmpi-bin)

is_installed() {
  case $1 in
    # These often come from elsewhere than apt.
    g++ | cmake | git) command -v "$1" >/dev/null ;;
    ninja-build) command -v ninja >/dev/null ;;
    *) [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]] ;;
  esac
}

# Installs those of the library's packages, and of the given ones, that are missing.
# If that fails the script goes on: some are optional, and CMake names any that is not.
install_packages() {
  local missing=() package as_root=()
  for package in "${library_packages[@]}" "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if [[ -n ${CLSOA_NO_INSTALL:-} ]]; then
    echo "Missing, and left so because CLSOA_NO_INSTALL is set: ${missing[*]}" >&2
    return 0
  fi
  echo "Installing missing packages: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2 || true
  # One name that apt does not know would keep it from installing any of the others.
  for package in "${missing[@]}"; do
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "$package" >&2 ||
      echo "Could not install $package; going on without it." >&2
  done
}

# build PRESET [TARGET...] builds into $root/build/PRESET.
build() {
  local preset=$1
  shift
  (cd "$root" && cmake --preset "$preset" --log-level=WARNING >/dev/null &&
     cmake --build --preset "$preset" --parallel "$(nproc)" ${1:+--target "$@"}) >&2
}
