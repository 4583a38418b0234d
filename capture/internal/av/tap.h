#include <stdbool.h>

// tapped describes the frame that OpenCV last decoded.
struct tapped {
	int width, height;
	bool interlaced, top_first;
	// planar is true if OpenCV's picture holds the planes, and not BGR. The rest are set only then.
	bool planar, full_range;
	int colorspace, chroma_width, chroma_height;
};

void set_decoder_threads(int threads);
void start_tap(int width, int height);
struct tapped stop_tap(void);
