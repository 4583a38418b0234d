package projecttest

import (
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fencedCode  = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	inlineCode  = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)[^)]*\)|(?m:^\[[^\]]+\]: +(\S+))|(?:src|href)="([^"]+)"`)
	heading     = regexp.MustCompile(`(?m)^#+ +(.+)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func prose(path string) (string, error) {
	text, err := os.ReadFile(path)
	return fencedCode.ReplaceAllString(string(text), ""), err
}

// hasAnchor reports whether a page has a heading to which GitHub gives this anchor.
func hasAnchor(path, anchor string) bool {
	text, _ := prose(path)
	return slices.ContainsFunc(heading.FindAllStringSubmatch(text, -1), func(match []string) bool {
		return anchor == strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
	})
}

func TestDocLinks(t *testing.T) {
	pages := 0
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && (entry.Name()[0] == '.' || entry.Name() == "node_modules" || entry.Name() == "dist"):
			return filepath.SkipDir
		case filepath.Ext(path) != ".md":
			return nil
		}
		pages++
		text, err := prose(path)
		for _, match := range link.FindAllStringSubmatch(inlineCode.ReplaceAllString(text, ""), -1) {
			checkLink(t, path, match[1]+match[2]+match[3])
		}
		return err
	})
	if err != nil || pages == 0 {
		t.Errorf("checked %d pages, with error %v", pages, err)
	}
}

func checkLink(t *testing.T, page, address string) {
	parsed, err := url.Parse(address)
	if err != nil {
		t.Errorf("%s: %v", page, err)
		return
	}
	if parsed.IsAbs() {
		return
	}
	target := page
	if parsed.Path != "" {
		target = filepath.Join(filepath.Dir(page), parsed.Path)
	}
	if _, err := os.Stat(target); err != nil {
		t.Errorf("%s links to %s, which is not there", page, address)
	} else if parsed.Fragment != "" && filepath.Ext(target) == ".md" && !hasAnchor(target, parsed.Fragment) {
		t.Errorf("%s links to %s, which has no such heading", page, address)
	}
}
