#!/usr/bin/env bash
# Prints the Debian packages that hold the libraries which a program links.
set -euo pipefail

objdump -p "$1" | awk '$1 == "NEEDED" {print "*/lib/*-linux-gnu*/" $2}' | xargs dpkg-query --search | cut -d: -f1 | sort -u
