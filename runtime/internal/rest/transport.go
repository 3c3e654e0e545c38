package rest

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"
	"sync"
	"time"
	"unicode/utf8"
)

const (
	// maxDirect is the largest body that is sent before the answer is listened for.
	maxDirect = 32 << 10
	maxHead   = 10 << 20
)

// general returns the transport for what roundTrip does not do itself. It speaks HTTP/1.1 alone, because Go's HTTP/2
// client sends a request again after a reset that does not say whether it took effect.
var general = sync.OnceValue(func() *http.Transport {
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         dialer().DialContext,
		TLSHandshakeTimeout: dialTimeout,
		MaxIdleConnsPerHost: maxIdle,
		MaxIdleConns:        maxIdle,
		IdleConnTimeout:     idleTimeout,
		Protocols:           new(http.Protocols),
	}
	transport.Protocols.SetHTTP1(true)
	return transport
})

// roundTrip makes an ordinary request on the calling goroutine. http.Transport passes each one between three, which
// costs more than the journal does. Proxies, large bodies and international host names are left to it.
func roundTrip(request *http.Request) (*http.Response, error) {
	proxy, err := http.ProxyFromEnvironment(request)
	if !canProbe || proxy != nil || err != nil || request.ContentLength > maxDirect ||
		strings.ContainsFunc(request.URL.Host, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return general().RoundTrip(request)
	}
	asksGzip := request.Header["Accept-Encoding"] == nil && request.Header["Range"] == nil && request.Method != http.MethodHead
	if asksGzip {
		request.Header["Accept-Encoding"] = []string{"gzip"}
	}
	for {
		c, err := connect(request.Context(), request.URL)
		if err != nil {
			if request.Body != nil {
				_ = request.Body.Close()
			}
			return nil, err
		}
		response, heard, err := c.exchange(request)
		// A service may close an idle connection just as it is used. Only a read can simply go again.
		if err != nil && !heard && c.reused && isBareRead(request) && request.Context().Err() == nil {
			continue
		}
		if err == nil && asksGzip && strings.EqualFold(response.Header.Get("Content-Encoding"), "gzip") {
			unpack(response)
		}
		return response, err
	}
}

func isBareRead(request *http.Request) bool {
	return request.Body == nil && (request.Method == http.MethodGet || request.Method == http.MethodHead || request.Method == http.MethodOptions)
}

// exchange sends a request and reads the head of its answer. heard says that some of that has come.
func (c *connection) exchange(request *http.Request) (response *http.Response, heard bool, err error) {
	body := &replyBody{connection: c, ctx: request.Context()}
	body.stop = context.AfterFunc(body.ctx, func() { _ = c.SetDeadline(time.Unix(1, 0)) })
	c.limit.N = maxHead
	if err = request.Write(c.out); err == nil {
		err = c.out.Flush()
	}
	if err == nil {
		_, err = c.in.Peek(1)
		heard = err == nil
	}
	for err == nil && (response == nil || response.StatusCode < http.StatusOK && response.StatusCode != http.StatusSwitchingProtocols) {
		response, err = http.ReadResponse(c.in, request)
	}
	if err != nil && c.limit.N == 0 {
		err = fmt.Errorf("the reply's headers are over the limit of %d MiB", maxHead>>20)
	}
	if err != nil {
		return nil, heard, body.end(err)
	}
	c.limit.N = math.MaxInt64
	body.from, response.Body = response.Body, body
	body.lasts = !response.Close && response.StatusCode >= http.StatusOK && !strings.EqualFold(request.Header.Get("Connection"), "close")
	return response, true, nil
}

// A replyBody holds a connection until the answer has been read, and then gives it back.
type replyBody struct {
	connection *connection
	ctx        context.Context
	stop       func() bool
	from       io.Reader
	lasts      bool // the connection can serve another request
	err        error
}

func (b *replyBody) Read(p []byte) (int, error) {
	if b.err != nil {
		return 0, b.err
	}
	n, err := b.from.Read(p)
	if err != nil {
		err = b.end(err)
	}
	return n, err
}

func (b *replyBody) Close() error {
	if b.err == nil {
		_ = b.end(http.ErrBodyReadAfterClose)
	}
	return nil
}

func (b *replyBody) end(err error) error {
	whole := errors.Is(err, io.EOF) && b.from != nil
	if b.stop() && whole && b.lasts && b.connection.in.Buffered() == 0 {
		b.connection.rest()
	} else {
		_ = b.connection.Close()
	}
	if b.err = err; !whole && b.ctx.Err() != nil {
		b.err = context.Cause(b.ctx)
	}
	return b.err
}

func unpack(response *http.Response) {
	response.Header.Del("Content-Encoding")
	response.Header.Del("Content-Length")
	response.ContentLength, response.Body = -1, &unpacked{ReadCloser: response.Body}
}

// unpacked starts on a gzip stream when it is first read.
type unpacked struct {
	io.ReadCloser
	plain *gzip.Reader
	err   error
}

func (u *unpacked) Read(p []byte) (int, error) {
	if u.plain == nil && u.err == nil {
		u.plain, u.err = gzip.NewReader(bufio.NewReader(u.ReadCloser))
	}
	if u.err != nil {
		return 0, u.err
	}
	return u.plain.Read(p)
}
