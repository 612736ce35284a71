package memory

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func systemMemory() int64 {
	var kilobytes uint64 // stays 0, for unknown, if the call fails
	_, _, _ = windows.NewLazySystemDLL("kernel32.dll").NewProc("GetPhysicallyInstalledSystemMemory").Call(uintptr(unsafe.Pointer(&kilobytes)))
	return int64(kilobytes << 10)
}
