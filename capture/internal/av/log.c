#include <libavutil/log.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

// Go can neither take a va_list nor keep a value for each thread, so these few lines are C.

// The gravest message that this thread has logged, and the first of its level.
static _Thread_local char complaint[512];
static _Thread_local int complaint_level;

static atomic_int concealed;

static void on_log(void *context, int level, const char *format, va_list arguments) {
	if (strstr(format, "concealing ") == format || strstr(format, "error while decoding MB") == format) {
		concealed = 1;
	}
	if (level < complaint_level) {
		vsnprintf(complaint, sizeof complaint, format, arguments);
		complaint_level = level;
	}
}

void start_listening(int level) {
	av_log_set_callback(on_log);
	complaint[0] = 0;
	complaint_level = level + 1;
}

const char *heard(void) { return complaint; }

int take_concealed(void) { return atomic_exchange(&concealed, 0); }
