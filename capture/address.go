package capture

import (
	"errors"
	"net/url"
	"regexp"
	"strings"
)

// address is a stream's URL, taken apart so that its secrets can be kept.
type address struct {
	scheme string
	// url is for FFmpeg, and name for people.
	url, name string
	secrets   []string
}

var (
	schemePattern = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]*)://`)
	// pathSecret finds the passwords that some cameras take in the path: /user=admin_password=x_channel=1.
	pathSecret = regexp.MustCompile(`(?i)(?:pass(?:word|wd)?|pwd|token|key)=(.*)`)
)

const hidden = "***"

// parseAddress reads a URL as people type it. Everything up to the last @ is a user and password, whatever
// signs it holds, unless it starts with a host and a path. ok is false if the source is not a URL.
func parseAddress(source string) (a address, ok bool) {
	source = strings.TrimSpace(source)
	match := schemePattern.FindStringSubmatch(source)
	if match == nil {
		return a, false
	}
	a.scheme = strings.ToLower(match[1])
	prefix, rest := a.scheme+"://", source[len(match[0]):]
	a.url, a.name = prefix+rest, prefix

	if at := strings.LastIndex(rest, "@"); at >= 0 {
		login, place := rest[:at], rest[at+1:]
		if before, _, isPath := strings.Cut(login, "/"); isPath && pathMayFollow(before) {
			// This @ is most likely in the path. Should it be a password's after all, the name still hides it.
			a.secrets = append(a.secrets, login)
			if at = strings.LastIndex(before, "@"); at >= 0 {
				a.url = prefix + a.escapeLogin(rest[:at]) + rest[at:]
			}
			a.name += hidden + "@"
		} else {
			a.url = prefix + a.escapeLogin(login) + "@" + place
		}
		rest = place
	}
	rest, query, hasQuery := strings.Cut(rest, "?")
	if match := pathSecret.FindStringSubmatch(rest); match != nil {
		a.secrets = append(a.secrets, match[1])
		rest = strings.TrimSuffix(rest, match[1]) + hidden
	}
	a.name += rest
	if hasQuery { // any value there may be a token
		a.secrets = append(a.secrets, query)
		a.name += "?" + hidden
	}
	return a, true
}

var hostPattern = regexp.MustCompile(`(^|@)([\w.-]+|\[[0-9A-Fa-f:.]+\])(:\d+)?$`)

func pathMayFollow(authority string) bool { return hostPattern.MatchString(authority) }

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

var urlPattern = regexp.MustCompile(`[A-Za-z][A-Za-z0-9+.-]*://\S+`)

// redact returns a library's error without the address's secrets, or those of an address that it led to.
func (a address) redact(err error) error {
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

// Name returns a source as it may be logged or shown, without any password or token.
func Name(source string) string {
	if a, ok := parseAddress(source); ok {
		return a.name
	}
	if source == "" {
		return Demo
	}
	return source
}

func (a address) readable() bool {
	return a.scheme == "rtsp" || a.scheme == "rtsps" || a.scheme == "http" || a.scheme == "https"
}
