package codec

import (
	"encoding/binary"
	"net/netip"
	"reflect"
	"sync"
	"time"
	"unsafe"

	"github.com/gosql-engine/gosql/types"
)

// registered has the *coder of each reflect.Type that is not derived.
var registered sync.Map

// Register makes codecs that are derived from now on use the functions wherever they meet a T.
func Register[T any](encode func(T) ([]byte, error), decode func([]byte) (T, error)) {
	t := reflect.TypeFor[T]()
	check := func(err error) {
		if err != nil {
			panic(types.Errorf("CANNOT_ENCODE_VALUE", "the codec of %s failed: %w", t, err))
		}
	}
	bytesOf := func(p unsafe.Pointer) []byte {
		data, err := encode(*(*T)(p))
		check(err)
		return data
	}
	registered.Store(t, &coder{
		encode: func(dst []byte, p unsafe.Pointer, _ int) []byte {
			data := bytesOf(p)
			return append(appendCount(dst, len(data)), data...)
		},
		decode: func(src []byte, p unsafe.Pointer) []byte {
			n, src := cutCount(src)
			value, err := decode(append([]byte{}, src[:n]...)) // The value may keep its bytes.
			check(err)
			*(*T)(p) = value
			return src[n:]
		},
		heap: func(p unsafe.Pointer, _ int) int { return len(bytesOf(p)) },
	})
}

var addrType = reflect.TypeFor[netip.Addr]()

func init() {
	Register(netip.Addr.MarshalBinary, func(data []byte) (a netip.Addr, err error) {
		err = a.UnmarshalBinary(data)
		return a, err
	})
	registered.Store(reflect.TypeFor[time.Time](), &coder{encode: encodeTime, decode: decodeTime, heap: func(unsafe.Pointer, int) int { return 0 }})
}

// zone tells locations apart by more than their address, since parsing makes a new one for each time.
type zone struct {
	location, abbreviation string
	offset                 int
}

// zones numbers the locations that have been encoded. A time keeps its rules for summer this way.
var zones = struct {
	sync.RWMutex
	numbers   map[zone]int
	locations []*time.Location
}{numbers: map[zone]int{}, locations: []*time.Location{time.UTC}}

func zoneNumber(t time.Time) int {
	if t.Location() == time.UTC {
		return 0
	}
	z := zone{location: t.Location().String()}
	z.abbreviation, z.offset = t.Zone()
	zones.Lock()
	defer zones.Unlock()
	if zones.numbers[z] == 0 {
		zones.numbers[z], zones.locations = len(zones.locations), append(zones.locations, t.Location())
	}
	return zones.numbers[z]
}

func encodeTime(dst []byte, p unsafe.Pointer, _ int) []byte {
	t := *(*time.Time)(p)
	return appendCount(appendCount(binary.AppendVarint(dst, t.Unix()), t.Nanosecond()), zoneNumber(t))
}

func decodeTime(src []byte, p unsafe.Pointer) []byte {
	seconds, size := binary.Varint(src)
	nanos, src := cutCount(src[size:])
	number, src := cutCount(src)
	zones.RLock()
	defer zones.RUnlock()
	*(*time.Time)(p) = time.Unix(seconds, int64(nanos)).In(zones.locations[number])
	return src
}
