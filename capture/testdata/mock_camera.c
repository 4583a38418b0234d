// A V4L2 camera for LD_PRELOAD. It answers the ioctls made on /dev/zero, which is a character device that can
// be mapped and is always ready. It is plugged in while the link named by MOCK_CAMERA leads there.
// Frames are YUYV, and their brightness is 16 + their number.
#define _GNU_SOURCE
#include <errno.h>
#include <linux/videodev2.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { BUFFERS = 4, PAGE = 4096 };

static unsigned width = 64, height = 48, rate = 30, number;
static unsigned char *buffers[BUFFERS];

static int is_zero(const struct stat *file) {
	struct stat zero;
	return stat("/dev/zero", &zero) == 0 && S_ISCHR(file->st_mode) && file->st_rdev == zero.st_rdev;
}

static int is_camera(int fd) {
	struct stat file;
	return fstat(fd, &file) == 0 && is_zero(&file);
}

static int is_plugged(void) {
	struct stat file;
	return stat(getenv("MOCK_CAMERA"), &file) == 0 && is_zero(&file);
}

void *mmap(void *address, size_t length, int protection, int flags, int fd, off_t offset) {
	if (fd < 0 || !is_camera(fd)) {
		return (void *)syscall(SYS_mmap, address, length, protection, flags, fd, offset);
	}
	return buffers[offset / PAGE] = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static int refuse(int reason) {
	errno = reason;
	return -1;
}

static void take_picture(struct v4l2_buffer *buffer) {
	usleep(1000000 / rate);
	buffer->index = number % BUFFERS;
	buffer->bytesused = buffer->length = 2 * width * height;
	buffer->timestamp = (struct timeval){1000 + number / rate, number % rate * 1000000 / rate};
	for (unsigned i = 0; i < buffer->length; i++) {
		buffers[buffer->index][i] = i % 2 ? 128 : 16 + number % 200;
	}
	buffer->sequence = number++;
}

int ioctl(int fd, unsigned long request, ...) {
	va_list arguments;
	va_start(arguments, request);
	void *argument = va_arg(arguments, void *);
	va_end(arguments);
	if (!is_camera(fd)) {
		return syscall(SYS_ioctl, fd, request, argument);
	}
	if (!is_plugged()) {
		return refuse(ENODEV);
	}
	struct v4l2_pix_format *format = &((struct v4l2_format *)argument)->fmt.pix;
	struct v4l2_fract *interval = &((struct v4l2_streamparm *)argument)->parm.capture.timeperframe;
	struct v4l2_buffer *buffer = argument;
	switch ((unsigned)request) {
	case VIDIOC_QUERYCAP:
		((struct v4l2_capability *)argument)->capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
		return 0;
	case VIDIOC_S_FMT: // it has two sizes
		width = format->width == 128 ? 128 : 64;
		height = width * 3 / 4;
		__attribute__((fallthrough));
	case VIDIOC_G_FMT:
		*format = (struct v4l2_pix_format){width, height, V4L2_PIX_FMT_YUYV, V4L2_FIELD_NONE, 2 * width, 2 * width * height};
		return 0;
	case VIDIOC_S_PARM:
		rate = interval->denominator / interval->numerator;
		__attribute__((fallthrough));
	case VIDIOC_G_PARM:
		*interval = (struct v4l2_fract){1, rate};
		return 0;
	case VIDIOC_REQBUFS:
		((struct v4l2_requestbuffers *)argument)->count = BUFFERS;
		return 0;
	case VIDIOC_QUERYBUF:
		buffer->length = 2 * width * height;
		buffer->m.offset = buffer->index * PAGE;
		return 0;
	case VIDIOC_DQBUF:
		take_picture(buffer);
		return 0;
	case VIDIOC_STREAMON:
		number = 0;
		return 0;
	case VIDIOC_QBUF:
	case VIDIOC_STREAMOFF:
		return 0;
	}
	return refuse(EINVAL);
}
