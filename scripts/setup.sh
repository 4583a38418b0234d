#!/usr/bin/env bash
# Installs what is missing, and nothing else, to build adaflow, to package it, to test it, or to lint it too.
#
#     scripts/setup.sh build|dist|test|lint
#
# Libraries and common programs come from Debian or Ubuntu. Anything else goes into .tools/ in the checkout,
# and the Makefile puts .tools/bin first on the PATH.
set -euo pipefail
cd "$(dirname "$0")/.."

# The Go to fetch if the one at hand is older than go.mod asks for.
go_release=1.26.8

tools=$PWD/.tools
export PATH=$tools/bin:$PATH

packages=(ca-certificates g++ pkg-config libopencv-dev libvpx-dev libjpeg-dev libavcodec-dev libavformat-dev libavutil-dev libswscale-dev)
test_packages=(ffmpeg chromium mosquitto python3-numpy python3-opencv python3-h5py pocl-opencl-icd)
lint_packages=(git qemu-user-static)

say() { echo "setup: $*" >&2; }
have() { command -v "$1" >/dev/null; }

as_root() {
	if [[ $EUID == 0 ]]; then
		"$@"
	elif have sudo; then
		sudo "$@"
	else
		say "there is no sudo; run this as root, then try again: $*"
		exit 1
	fi
}

install_packages() {
	if ! have apt-get; then
		say "this is not Debian or Ubuntu; make sure that you have the likes of: $*"
		return
	fi
	local package missing=()
	for package; do
		# A name may be a virtual package, such as libjpeg-dev, which an installed one provides.
		grep -qxF "$package" <<<"${installed:=$(installed_packages)}" || missing+=("$package")
	done
	[[ ${#missing[@]} == 0 ]] && return
	say "installing ${missing[*]}"
	local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
	as_root "${apt[@]}" update
	as_root "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
	installed=
}

installed_packages() {
	dpkg-query -W -f '${db:Status-Status} ${Package}, ${Provides}\n' | sed -n 's/^installed //p' | tr , '\n' | awk '{print $1}'
}

link() {
	mkdir -p "$tools/bin"
	ln -sf "$@" "$tools/bin/"
}

# Go publishes each release as a module, which even Debian's old Go can fetch and check against the checksum database.
install_go() {
	local wanted current module
	wanted=$(awk '$1 == "go" {print $2}' go.mod)
	have go || install_packages golang-go
	current=$(cd / && go env GOVERSION)
	if [[ $(printf '%s\n' "$wanted" "${current#go}" | sort -V | head -1) == "$wanted" ]]; then
		return
	fi
	say "fetching Go $go_release"
	module=golang.org/toolchain@v0.0.1-go$go_release.$(cd / && go env GOHOSTOS)-$(cd / && go env GOHOSTARCH)
	(cd / && go mod download "$module")
	mkdir -p "$tools"
	rm -rf "$tools/go"
	cp -R "$(cd / && go env GOMODCACHE)/$module" "$tools/go"
	# A module keeps no file modes, and may hold no go.mod but its own.
	chmod -R u+w "$tools/go"
	chmod -R +x "$tools/go/bin" "$tools/go/pkg/tool"
	find "$tools/go" -name _go.mod -execdir cp _go.mod go.mod ';'
	link "$tools/go/bin/go" "$tools/go/bin/gofmt"
	hash -r
}

# install_program NAME CONDA_PACKAGE=VERSION GO_PACKAGE@VERSION takes conda-forge's build where there is a
# micromamba to fetch it with, and otherwise builds from source, which takes some minutes.
install_program() {
	local name=$1 conda_package=$2 go_package=$3
	local home=$tools/${conda_package/=/-}
	if [[ ! -x $home/bin/$name ]]; then
		say "installing $name"
		rm -rf "$home"
		if ! { have micromamba && micromamba create -qy -p "$home" -c conda-forge "$conda_package"; }; then
			GOBIN=$home/bin go install "$go_package"
		fi
	fi
	link "$home/bin/$name"
}

install_page_linters() {
	have npm || install_packages npm
	if ! cmp -s .ci/package-lock.json .ci/node_modules/installed.json; then
		say "installing Biome and TypeScript"
		npm ci --prefix .ci --no-audit --no-fund
		cp .ci/package-lock.json .ci/node_modules/installed.json
	fi
	link "$PWD"/.ci/node_modules/.bin/{biome,tsc}
}

goal=${1:-}
case $goal in
build) ;;
dist) packages+=(dpkg-dev) ;;
test) packages+=("${test_packages[@]}") ;;
lint) packages+=("${test_packages[@]}" "${lint_packages[@]}") ;;
*)
	echo "usage: $0 build|dist|test|lint" >&2
	exit 2
	;;
esac

install_packages "${packages[@]}"
install_go
if [[ $goal == test || $goal == lint ]]; then
	# Later versions have a replace directive, which go install refuses.
	install_program temporal temporalio-cli=1.7.0 github.com/temporalio/cli/cmd/temporal@v1.5.1
fi
if [[ $goal == lint ]]; then
	install_program golangci-lint golangci-lint=2.12.2 github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
	install_page_linters
fi
