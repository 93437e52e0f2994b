// Cameras, radio and sound.
#include "../../common.h"

// Converts sRGB to lightness, chroma and hue.
KERNEL srgb_to_lch(const uchar3 *pixels, float3 *out, int n) {
    int i = thread_index();
    if (i >= n) return;
    auto linear = [](float c) { return c <= 0.04045f ? c / 12.92f : powf((c + 0.055f) / 1.055f, 2.4f); };
    auto curve = [](float t) { return t > 0.008856f ? cbrtf(t) : 7.787f * t + 16.0f / 116; };
    float r = linear(pixels[i].x / 255.0f), g = linear(pixels[i].y / 255.0f);
    float b = linear(pixels[i].z / 255.0f);
    float x = curve(0.4339f * r + 0.3762f * g + 0.1899f * b);
    float y = curve(0.2126f * r + 0.7152f * g + 0.0722f * b);
    float z = curve(0.0177f * r + 0.1095f * g + 0.8728f * b), red = 500 * (x - y), yellow = 200 * (y - z);
    out[i] = {116 * y - 16, hypotf(red, yellow), atan2f(yellow, red)};
}

// Removes a lens's radial distortion, with bilinear samples of three channels.
KERNEL undistort(const unsigned char *__restrict__ in, unsigned char *__restrict__ out, int width, int height,
                 float focal, float k1, float k2) {
    int x = thread_index(), y = thread_row();
    if (x >= width || y >= height) return;
    float u = (x - width / 2) / focal, v = (y - height / 2) / focal, r2 = u * u + v * v;
    float gain = focal * (1 + r2 * (k1 + r2 * k2)), sx = u * gain + width / 2, sy = v * gain + height / 2;
    int x0 = floorf(sx), y0 = floorf(sy);
    if (x0 < 0 || y0 < 0 || x0 >= width - 1 || y0 >= height - 1) return;
    const unsigned char *top = in + (y0 * width + x0) * 3, *bottom = top + width * 3;
    for (int c = 0; c < 3; c++) {
        float a = top[c] + (sx - x0) * (top[c + 3] - top[c]);
        float b = bottom[c] + (sx - x0) * (bottom[c + 3] - bottom[c]);
        out[(y * width + x) * 3 + c] = a + (sy - y0) * (b - a) + 0.5f;
    }
}

// Incoherent dedispersion of a radio telescope's channels, at four dispersion measures for each thread.
KERNEL dedisperse(const unsigned char *__restrict__ power, const unsigned char *__restrict__ delays,
                  float *__restrict__ series, int channels, int samples) {
    int t = thread_index(), trial = blockIdx.y * 4, sum[4] = {};
    for (int c = 0; c < channels; c++)
        for (int d = 0; d < 4; d++)
            sum[d] += power[c * (samples + 256) + t + delays[(trial + d) * channels + c]];
    for (int d = 0; d < 4; d++) series[(trial + d) * samples + t] = (float)sum[d] / channels;
}

__constant__ float BIQUADS[4][5] = {{0.02f, 0.04f, 0.02f, -1.48f, 0.56f},
                                    {0.03f, 0.05f, 0.03f, -1.55f, 0.66f},
                                    {0.90f, -1.80f, 0.90f, -1.79f, 0.81f},
                                    {1.02f, -1.70f, 0.78f, -1.70f, 0.80f}};

// A cascade of four biquad filters on each of many interleaved channels.
KERNEL biquad_cascade(const short *__restrict__ in, float *__restrict__ out, int channels, int samples) {
    int c = thread_index();
    if (c >= channels) return;
    float z1[4] = {}, z2[4] = {};
    for (int t = 0; t < samples; t++) {
        float x = in[t * channels + c] * (1.0f / 32768);
        for (int s = 0; s < 4; s++) {
            float y = BIQUADS[s][0] * x + z1[s];
            z1[s] = BIQUADS[s][1] * x - BIQUADS[s][3] * y + z2[s];
            z2[s] = BIQUADS[s][2] * x - BIQUADS[s][4] * y;
            x = y;
        }
        out[t * channels + c] = x;
    }
}

// The 5/3 wavelet of JPEG 2000 by lifting, a block for each row of 2,048 samples.
KERNEL wavelet_lifting(const short *in, int *out) {
    __shared__ int row[2048];
    for (int i = threadIdx.x; i < 2048; i += blockDim.x) row[i] = in[blockIdx.x * 2048 + i];
    __syncthreads();
    for (int i = 2 * threadIdx.x + 1; i < 2048; i += 2 * blockDim.x)
        row[i] -= (row[i - 1] + row[i == 2047 ? i - 1 : i + 1]) >> 1;
    __syncthreads();
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) {
        out[blockIdx.x * 2048 + i] = row[2 * i] + ((row[i ? 2 * i - 1 : 1] + row[2 * i + 1] + 2) >> 2);
        out[blockIdx.x * 2048 + 1024 + i] = row[2 * i + 1];
    }
}

// The Lomb-Scargle periodogram of unevenly timed samples, a warp for each frequency.
KERNEL lomb_scargle(const double2 *__restrict__ samples, double *power, int n, double spacing) {
    int f = thread_index() / 32;
    double omega = (f + 1) * spacing, sum[4] = {};
    for (int i = threadIdx.x % 32; i < n; i += 32) {
        double s, c;
        sincos(omega * samples[i].x, &s, &c);
        sum[0] += samples[i].y * c, sum[1] += samples[i].y * s, sum[2] += c * c, sum[3] += c * s;
    }
    for (int k = 0; k < 4; k++)
        for (int step = 16; step; step /= 2) sum[k] += __shfl_down_sync(ALL_LANES, sum[k], step);
    if (threadIdx.x % 32) return;
    double ss = n - sum[2];
    double fit = ss * sum[0] * sum[0] + sum[2] * sum[1] * sum[1] - 2 * sum[3] * sum[0] * sum[1];
    power[f] = fit / (2 * (sum[2] * ss - sum[3] * sum[3]));
}
