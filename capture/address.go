package capture

import (
	"errors"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
)

// address is a stream's URL, taken apart so that its secrets can be kept.
type address struct {
	scheme string
	// url is for FFmpeg, and name for people.
	url, name string
	secrets   []string
	// doubtful is true if the URL has an @ that was taken for part of its path, but might end a password.
	doubtful bool
}

const hidden = "***"

var (
	schemePattern = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]*)://`)
	// hostThenPath matches the start of a URL that has no login.
	hostThenPath = regexp.MustCompile(`^([\w.-]+|\[[0-9A-Fa-f:.]+\])(:\d+)?[/?]`)
	// secretPart matches a query, where any value may be a token, and the passwords that some cameras take in
	// the path: /user=admin_password=x_channel=1.
	secretPart = regexp.MustCompile(`(?is)(?:\?|(?:pass(?:word|wd)?|pwd|token|key)=)(.*)`)
	urlPattern = regexp.MustCompile(`[A-Za-z][A-Za-z0-9+.-]*://\S+`)
)

// parseAddress reads a URL as people type it: everything up to the last @ is a user and password, whatever
// signs it holds, unless it starts with a host and a path. ok is false if the source is not a URL.
func parseAddress(source string) (a address, ok bool) {
	source = strings.TrimSpace(source)
	match := schemePattern.FindStringSubmatch(source)
	if match == nil {
		return a, false
	}
	a.scheme = strings.ToLower(match[1])
	prefix, place := a.scheme+"://", source[len(match[0]):]
	a.url = prefix + place
	if at := strings.LastIndex(place, "@"); at >= 0 {
		login := place[:at]
		if a.doubtful = hostThenPath.MatchString(login); a.doubtful {
			a.name, a.secrets = prefix+hidden, []string{place}
			return a, true
		}
		place = place[at+1:]
		a.url = prefix + a.escapeLogin(login) + "@" + place
	}
	if match := secretPart.FindStringSubmatch(place); match != nil {
		a.secrets = append(a.secrets, match[1])
		place = strings.TrimSuffix(place, match[1]) + hidden
	}
	a.name = prefix + place
	return a, true
}

// escapeLogin escapes a user and password, whether or not they were typed with escapes.
func (a *address) escapeLogin(login string) string {
	parts := strings.SplitN(login, ":", 2)
	for i, typed := range parts {
		plain, err := url.PathUnescape(typed)
		if err != nil {
			plain = typed
		}
		parts[i] = strings.ReplaceAll(url.QueryEscape(plain), "+", "%20")
		if i == len(parts)-1 { // a user with no password is a token
			a.secrets = append(a.secrets, typed, plain, parts[i])
		}
	}
	return strings.Join(parts, ":")
}

// check finds the mistakes that no amount of waiting would mend.
func (a address) check() error {
	if !slices.Contains([]string{"rtsp", "rtsps", "http", "https"}, a.scheme) {
		return errors.New("only rtsp, rtsps, http and https URLs can be read")
	}
	if place := strings.TrimPrefix(a.name, a.scheme+"://"); place == "" || strings.ContainsAny(place[:1], "/:?") {
		return errors.New("the URL has no host")
	}
	return nil
}

// redact returns a library's error without the address's secrets, or those of an address that it led to.
func (a address) redact(err error) error {
	if a.doubtful { // any part of the URL may be the password, even what FFmpeg took for the host
		return errors.New("cannot open it: if its password has a / or ?, write that as %2F or %3F")
	}
	text := urlPattern.ReplaceAllStringFunc(err.Error(), func(found string) string {
		if strings.HasPrefix(found, "tcp://") { // its query holds only FFmpeg's own options
			found, _, _ = strings.Cut(found, "?")
		}
		return Name(found)
	})
	for _, secret := range a.secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, hidden)
		}
	}
	return errors.New(text)
}

// mistypedLogin matches the user and password of a URL whose scheme is missing or wrong.
var mistypedLogin = regexp.MustCompile(`(?s)^[^/]*:.*@`)

// Name returns a source as it may be logged or shown, without any password or token.
func Name(source string) string {
	if a, ok := parseAddress(source); ok {
		return a.name
	}
	if source == "" {
		return Demo
	}
	if _, err := os.Stat(source); err != nil {
		return mistypedLogin.ReplaceAllLiteralString(source, hidden+"@")
	}
	return source
}
