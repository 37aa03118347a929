package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// Bucket names a sorted map from string keys to values of T, stored as JSON.
type Bucket[T any] string

// Stop, returned by a visitor, ends a scan without an error.
var Stop = errors.New("stop scanning") //lint:ignore ST1012 a signal, like fs.SkipAll

// Get returns the value at key and whether there is one.
func (b Bucket[T]) Get(tx Tx, key string) (value T, found bool, err error) {
	if bucket := tx.Bucket([]byte(b)); bucket != nil {
		if data := bucket.Get([]byte(key)); data != nil {
			value, err = b.decode([]byte(key), data)
			return value, true, err
		}
	}
	return value, false, nil
}

// Any reports whether some key begins with prefix.
func (b Bucket[T]) Any(tx Tx, prefix string) bool {
	bucket := tx.Bucket([]byte(b))
	if bucket == nil {
		return false
	}
	key, _ := bucket.Cursor().Seek([]byte(prefix))
	return hasPrefix(key, prefix)
}

// Put sets the value at key.
func (b Bucket[T]) Put(tx Tx, key string, value T) error {
	bucket, err := tx.CreateBucketIfNotExists([]byte(b))
	if err != nil {
		return err
	}
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return bucket.Put([]byte(key), data)
}

// Delete removes key, if it is there.
func (b Bucket[T]) Delete(tx Tx, key string) error {
	if bucket := tx.Bucket([]byte(b)); bucket != nil {
		return bucket.Delete([]byte(key))
	}
	return nil
}

// DeleteAll removes the keys that Each would visit.
func (b Bucket[T]) DeleteAll(tx Tx, prefix, from string) error {
	bucket := tx.Bucket([]byte(b))
	if bucket == nil {
		return nil
	}
	cursor := bucket.Cursor()
	for key, _ := cursor.Seek([]byte(prefix + from)); hasPrefix(key, prefix); key, _ = cursor.Seek(key) {
		if err := cursor.Delete(); err != nil {
			return err
		}
	}
	return nil
}

// Each visits the keys that begin with prefix and are not below prefix+from,
// in order. The visitor must not change this bucket.
func (b Bucket[T]) Each(tx Tx, prefix, from string, visit func(key string, value T) error) error {
	bucket := tx.Bucket([]byte(b))
	if bucket == nil {
		return nil
	}
	cursor := bucket.Cursor()
	key, data := cursor.Seek([]byte(prefix + from))
	return b.scan(prefix, key, data, cursor.Next, nil, visit)
}

// Backward visits the keys that begin with prefix and are below
// prefix+before, last first. An empty before starts at the end.
func (b Bucket[T]) Backward(tx Tx, prefix, before string, visit func(key string, value T) error) error {
	return b.Where(tx, prefix, before, nil, visit)
}

// Where is Backward over the values whose JSON passes a test. Decoding is most
// of a scan's cost, and is spared for the rest.
func (b Bucket[T]) Where(tx Tx, prefix, before string, test func([]byte) bool, visit func(string, T) error) error {
	bucket := tx.Bucket([]byte(b))
	if bucket == nil {
		return nil
	}
	if before == "" {
		before = "\xff" // above every byte of UTF-8
	}
	cursor := bucket.Cursor()
	step := cursor.Prev
	if key, _ := cursor.Seek([]byte(prefix + before)); key == nil {
		step = cursor.Last
	}
	key, data := step()
	return b.scan(prefix, key, data, cursor.Prev, test, visit)
}

// All returns the values whose keys begin with prefix, in order, and never nil.
func (b Bucket[T]) All(tx Tx, prefix string) ([]T, error) {
	values := []T{}
	err := b.Each(tx, prefix, "", func(_ string, value T) error {
		values = append(values, value)
		return nil
	})
	return values, err
}

func (b Bucket[T]) scan(prefix string, key, data []byte, next func() ([]byte, []byte), test func([]byte) bool, visit func(string, T) error) error {
	for ; hasPrefix(key, prefix); key, data = next() {
		if test != nil && !test(data) {
			continue
		}
		value, err := b.decode(key, data)
		if err == nil {
			err = visit(string(key), value)
		}
		if errors.Is(err, Stop) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (b Bucket[T]) decode(key, data []byte) (value T, err error) {
	if err = json.Unmarshal(data, &value); err != nil {
		err = fmt.Errorf("the stored value %q in %s is damaged (%w); see docs/storage.md", key, string(b), err)
	}
	return value, err
}

func hasPrefix(key []byte, prefix string) bool {
	return key != nil && bytes.HasPrefix(key, []byte(prefix))
}
