/* Lists where somebody speaks in a WAV file, 32 ms at a time, as one would from a microphone.
 *
 *   detect_voice silero_vad.onnx SOUND.wav
 *
 * The model is src/silero_vad/data/silero_vad.onnx in github.com/snakers4/silero-vad.
 */
#include <lanemath/lanemath.h>
#include <string.h>

#include "support/trained.h"
#include "support/wav.h"

/* The model sees each frame after the last samples of the one before. */
enum { RATE = 16000, FRAME = 512, CONTEXT = 64 };

/* As in Silero's own scripts, speech starts above one probability, and ends after 100 ms below
 * another. */
static const float SPEECH = 0.5F, SILENCE = 0.35F;
enum { PAUSE_FRAMES = 4 };

static int64_t rate = RATE;

static lanemath_stream* load_detector(const char* path) {
  lanemath_graph* graph = NULL;
  lanemath_graph_info info = {.struct_size = sizeof info};
  check(lanemath_graph_open(path, NULL, &graph));
  check(lanemath_graph_get_info(graph, &info));
  if (info.input_count != 3 || strcmp(info.inputs[2].name, "sr") != 0) {
    die("%s does not take input, state and sr in that order, as silero_vad.onnx does", path);
  }

  /* A plan needs the inputs' shapes, and the rate's value too, since that picks a branch. */
  const int64_t window_shape[] = {1, CONTEXT + FRAME};
  const int64_t state_shape[] = {2, 1, 128};
  const lanemath_tensor inputs[] = {{NULL, LANEMATH_FLOAT32, 2, window_shape, NULL},
                                    {NULL, LANEMATH_FLOAT32, 3, state_shape, NULL},
                                    {&rate, LANEMATH_INT64, 0, NULL, NULL}};
  const lanemath_state state = {"state", "stateN", NULL};
  lanemath_plan* plan = NULL;
  lanemath_stream* stream = NULL;
  check(lanemath_plan_create(graph, inputs, 3, &plan));
  check(lanemath_stream_create(plan, &state, 1, &stream));
  lanemath_plan_destroy(plan);
  lanemath_graph_destroy(graph);
  return stream;
}

/* This much could run in an audio callback. The nulls stand for the state. */
static float speech_probability(lanemath_stream* detector, const float* window) {
  float probability = 0;
  const lanemath_graph_io io = {.struct_size = sizeof io,
                                .inputs = (const void*[]){window, NULL, &rate},
                                .input_count = 3,
                                .outputs = (void*[]){&probability, NULL},
                                .output_count = 2,
                                .realtime = 1};
  check(lanemath_stream_run(detector, &io));
  return probability;
}

static double seconds_at(size_t frame) { return (double)frame * FRAME / RATE; }

static void print_speech(const float* probabilities, size_t frames) {
  for (size_t start = 0; start < frames; ++start) {
    if (probabilities[start] < SPEECH) continue;
    size_t end = start + 1;
    for (size_t next = end; next < frames && next < end + PAUSE_FRAMES; ++next) {
      if (probabilities[next] >= SILENCE) end = next + 1;
    }
    printf("speech from %.2f to %.2f s\n", seconds_at(start), seconds_at(end));
    start = end;
  }
}

int main(int argc, char** argv) {
  if (argc != 3) die("usage: %s silero_vad.onnx SOUND.wav", argv[0]);
  lanemath_stream* detector = load_detector(argv[1]);
  const sound heard = read_wav(argv[2], RATE);
  const size_t frames = heard.count / FRAME;
  float* probabilities = floats(frames + 1);

  float window[CONTEXT + FRAME] = {0};
  const double start = seconds_now();
  for (size_t frame = 0; frame < frames; ++frame) {
    memcpy(window, window + FRAME, CONTEXT * sizeof(float));
    memcpy(window + CONTEXT, heard.samples + frame * FRAME, FRAME * sizeof(float));
    probabilities[frame] = speech_probability(detector, window);
  }
  const double elapsed = seconds_now() - start;

  print_speech(probabilities, frames);
  printf("%.1f s of sound took %.1f ms\n", (double)heard.count / RATE, 1e3 * elapsed);
  free(probabilities);
  free(heard.samples);
  lanemath_stream_destroy(detector);
  return 0;
}
