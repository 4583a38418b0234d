package cl

import (
	"fmt"
	"strings"
	"unsafe"
)

var (
	getPlatformIDs  = declare("clGetPlatformIDs")
	getPlatformInfo = declare("clGetPlatformInfo")
	getDeviceIDs    = declare("clGetDeviceIDs")
	getDeviceInfo   = declare("clGetDeviceInfo")
)

// The keys of clGetPlatformInfo and clGetDeviceInfo.
const (
	platformName            = 0x0902
	deviceType              = 0x1000
	deviceComputeUnits      = 0x1002
	deviceClock             = 0x100C
	deviceMaxAllocation     = 0x1010
	deviceFloatConfig       = 0x101B
	deviceMemory            = 0x101F
	deviceAvailable         = 0x1027
	deviceCompilerAvailable = 0x1028
	deviceName              = 0x102B
	deviceVersion           = 0x102F
	deviceUnifiedMemory     = 0x1035
)

const typeGPU, typeAll, roundedDivision = 1 << 2, 0xFFFFFFFF, 1 << 7

// Device is a processor that some driver offers.
type Device struct {
	Name, Platform string
	// GPU is false for a driver that runs on the CPU. Discrete is true if the device has memory of its own.
	GPU, Discrete           bool
	ComputeUnits, Megahertz int
	// ExactDivision is true if division and square roots can be rounded correctly.
	ExactDivision bool
	// Memory and MaxBuffer are in bytes.
	Memory, MaxBuffer int

	platform, id uintptr
}

func (d Device) String() string {
	return fmt.Sprintf("%s (%s, %.1f GiB)", d.Name, d.Platform, float64(d.Memory)/(1<<30))
}

// Devices lists the devices of every driver that can compile OpenCL 1.2. It fails if there is no library.
func Devices() ([]Device, error) {
	if err := load(); err != nil {
		return nil, err
	}
	var devices []Device
	for _, platform := range list(getPlatformIDs) {
		for _, id := range list(getDeviceIDs, platform, typeAll) {
			figure := func(key uintptr) int { return number(getDeviceInfo, id, key) }
			version := text(getDeviceInfo, id, deviceVersion)
			tooOld := strings.HasPrefix(version, "OpenCL 1.0") || strings.HasPrefix(version, "OpenCL 1.1")
			if tooOld || figure(deviceAvailable) == 0 || figure(deviceCompilerAvailable) == 0 {
				continue
			}
			devices = append(devices, Device{
				Name: text(getDeviceInfo, id, deviceName), Platform: text(getPlatformInfo, platform, platformName),
				GPU: figure(deviceType)&typeGPU != 0, Discrete: figure(deviceUnifiedMemory) == 0,
				ComputeUnits: figure(deviceComputeUnits), Megahertz: figure(deviceClock),
				ExactDivision: figure(deviceFloatConfig)&roundedDivision != 0,
				Memory:        figure(deviceMemory), MaxBuffer: figure(deviceMaxAllocation),
				platform: platform, id: id,
			})
		}
	}
	return devices, nil
}

// list calls one of the clGet…IDs functions, which fail when there is nothing to list.
func list(f *function, subject ...uintptr) []uintptr {
	var ids [64]uintptr
	var count uint32
	if int32(f.callWith(subject, uintptr(len(ids)), uintptr(unsafe.Pointer(&ids)), uintptr(unsafe.Pointer(&count)))) != 0 {
		return nil
	}
	return ids[:min(int(count), len(ids))]
}
