package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"

	"github.com/rdfstream/rsp/internal/diag"
)

// embedded is a NATS server in this process, with no port, on a directory that it has locked.
type embedded struct {
	server  *server.Server
	lock    *flock.Flock
	streams string // the directory with one for each
	space   func() (free, total uint64, err error)
}

const (
	formatFile = "FORMAT"
	lockFile   = "LOCK"
)

var formatLine = fmt.Sprintf("rsp data %d", Version)

func embed(o Options) (*embedded, error) {
	lock, err := lockDirectory(o.Dir)
	if err != nil {
		return nil, err
	}
	e := &embedded{lock: lock, space: o.Space, streams: filepath.Join(o.Dir, server.JetStreamStoreDir, server.DEFAULT_GLOBAL_ACCOUNT, "streams")}
	if e.space == nil {
		e.space = func() (uint64, uint64, error) { return diskSpace(o.Dir) }
	}
	e.server, err = server.NewServer(&server.Options{
		ServerName: "rsp", DontListen: true, NoSigs: true, JetStream: true, StoreDir: o.Dir, SyncAlways: true,
		JetStreamMaxStore: 1 << 60, // the real disk is checked before each write
		MaxPending:        1 << 30, WriteDeadline: time.Hour,
	})
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	said := &serverLog{log: o.Log}
	e.server.SetLogger(said, false, false)
	if e.server.Start(); said.fatal != nil || !e.server.ReadyForConnections(patience) {
		e.close()
		return nil, &diag.Error{File: o.Dir, Cause: fmt.Sprint("the embedded JetStream did not start: ", said.fatal), Remedy: "check the directory's permissions and free space"}
	}
	return e, nil
}

func (e *embedded) close() {
	e.server.Shutdown()
	e.server.WaitForShutdown()
	_ = e.lock.Unlock() // the end of the process does it too
}

// clearRemains comes before the creation of a stream. A crash in an earlier one may have left its settings without their
// checksum. JetStream would then write neither, and would ignore the stream at its next start.
func (s *Store) clearRemains(stream string) error {
	if s.embedded == nil {
		return nil
	}
	return os.RemoveAll(filepath.Join(s.embedded.streams, stream, server.JetStreamMetaFile))
}

// lockDirectory returns the lock of a directory that is of this version, or is new and has been made so.
func lockDirectory(dir string) (*flock.Flock, error) {
	fresh, err := checkFormat(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, err
	case !locked:
		return nil, &diag.Error{File: dir, Cause: "another rsp server is using this directory", Remedy: "stop it, or give this one another --dir"}
	case fresh:
		if err := writeFormat(dir); err != nil {
			return nil, errors.Join(err, lock.Unlock())
		}
	}
	return lock, nil
}

func checkFormat(dir string) (fresh bool, err error) {
	text, err := os.ReadFile(filepath.Join(dir, formatFile))
	switch found := strings.TrimSpace(string(text)); {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return false, err
	case found == formatLine:
		return false, nil
	case found != "":
		return false, unknownFormat(dir, found)
	}
	entries, _ := os.ReadDir(dir) // there may be no directory yet
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return !slices.Contains([]string{formatFile, lockFile, "lost+found"}, e.Name())
	}) {
		return false, &diag.Error{File: dir, Cause: "this directory has other files, and no " + formatFile + " file of rsp", Remedy: "give --dir an empty or a new directory"}
	}
	return true, nil
}

func unknownFormat(where, found string) error {
	return &diag.Error{
		File: where, Cause: fmt.Sprintf("the data has the format %s, and this rsp reads only version %d", diag.Quote(found), Version),
		Remedy: "use the rsp that wrote it, or a later one",
	}
}

func writeFormat(dir string) error {
	file, err := os.Create(filepath.Join(dir, formatFile))
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, formatLine)
	return errors.Join(err, file.Sync(), file.Close())
}

// serverLog passes on what the embedded server has to say of trouble.
type serverLog struct {
	log   *slog.Logger
	fatal error
}

func (l *serverLog) Fatalf(format string, args ...any) {
	l.fatal = fmt.Errorf(format, args...)
	l.Errorf(format, args...)
}

func (l *serverLog) Errorf(format string, args ...any) {
	l.log.Error("JetStream", "said", fmt.Sprintf(format, args...))
}

func (l *serverLog) Warnf(format string, args ...any) {
	l.log.Warn("JetStream", "said", fmt.Sprintf(format, args...))
}

func (*serverLog) Noticef(string, ...any) {}
func (*serverLog) Debugf(string, ...any)  {}
func (*serverLog) Tracef(string, ...any)  {}
