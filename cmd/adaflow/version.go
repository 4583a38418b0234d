package main

import "runtime/debug"

// release also names the packages that scripts/dist.sh builds.
const release = "0.1.0"

// version is what --version prints: the release, and the commit if the build knows it.
func version() string {
	text := "adaflow " + release
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range build.Settings {
			if setting.Key == "vcs.revision" {
				text += " (" + setting.Value[:min(12, len(setting.Value))] + ")"
			}
		}
	}
	return text
}
