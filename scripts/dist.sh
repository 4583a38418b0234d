#!/usr/bin/env bash
# Builds a .deb and a tarball in dist/. Both link the libraries of the release that they were built on.
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/adaflow
usr=$root/usr
doc=$usr/share/doc/adaflow

go build -trimpath -ldflags=-s -o "$usr/bin/adaflow" ./cmd/adaflow
install -Dm644 packaging/completion/adaflow.bash "$usr/share/bash-completion/completions/adaflow"
install -Dm644 packaging/completion/adaflow.fish "$usr/share/fish/vendor_completions.d/adaflow.fish"
install -Dm644 packaging/completion/_adaflow "$usr/share/zsh/site-functions/_adaflow"
install -Dm644 LICENSE "$doc/copyright"
cp -R --no-preserve=mode README.md docs "$doc"

# The licences of Go and of the modules that are compiled in.
install -Dm644 "$(go env GOROOT)/LICENSE" "$doc/licenses/go/LICENSE"
go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/adaflow | sort -u |
	while read -r module folder; do
		find "$folder" -maxdepth 1 -type f -iregex '.*/\(licen[cs]e\|copying\|notice\|edl-\|epl-\)[^/]*' \
			-exec install -Dm644 -t "$doc/licenses/$module" {} +
	done

version=$("$usr/bin/adaflow" --version | cut -d' ' -f2)
arch=$(dpkg --print-architecture)
# dpkg-shlibdeps works only in what looks like a source package.
touch "$work/debian/control"
mkdir "$root/DEBIAN"
depends=$(cd "$work" && dpkg-shlibdeps --warnings=0 -O "$usr/bin/adaflow" | cut -d= -f2-)

mkdir -p dist
echo "$depends" >"$doc/depends"
tar -czf "dist/adaflow-$version-linux-$arch.tar.gz" --owner=0 --group=0 --sort=name -C "$usr" bin share

# Debian's zsh looks for a package's completions elsewhere than for those of /usr/local.
mv "$usr/share/zsh/site-functions" "$usr/share/zsh/vendor-completions"
install -Dm644 packaging/adaflow.service "$usr/lib/systemd/system/adaflow.service"
install -Dm600 packaging/adaflow.default "$root/etc/default/adaflow"
install -Dm755 -t "$root/DEBIAN" packaging/deb/{postinst,prerm}
echo /etc/default/adaflow >"$root/DEBIAN/conffiles"
sed -e "s/\${Version}/$version/; s/\${Arch}/$arch/; s/\${Size}/$(du -sk "$root" | cut -f1)/; s/\${Depends}/$depends/" \
	packaging/deb/control >"$root/DEBIAN/control"
dpkg-deb --root-owner-group -Zgzip --build "$root" dist
