/* Runs whole ONNX models. Load a graph, make a plan for your inputs' shapes, and run it any number
 * of times. Graphs and plans never change, so any number of threads may share them. A stream adds
 * state, and serves one thread at a time. Each of the three keeps alive what it was made from. */
#ifndef LANEMATH_GRAPH_H
#define LANEMATH_GRAPH_H

#include "core.h"
#include "tensor.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lanemath_graph lanemath_graph;
typedef struct lanemath_plan lanemath_plan;
typedef struct lanemath_stream lanemath_stream;

/* All zeros, apart from the size, gives the defaults; so does a NULL pointer to the options. */
typedef struct lanemath_graph_options {
  size_t struct_size; /* sizeof(lanemath_graph_options) */

  /* The values to compute, inner ones too, in place of the file's outputs. Nodes that they do not
   * need are dropped. The inputs stay the file's. */
  const char* const* outputs;
  int64_t output_count;

  lanemath_precision precision; /* of the products with constant weights that can bear it */
  int32_t threads;              /* the most that a run may use; 0 sets no limit of its own */
  int32_t unoptimized;          /* 1 runs each node by itself, for finding faults */

  /* 1 reads no weights and refuses no operator. Such a graph can be described, but not planned. */
  int32_t describe_only;
} lanemath_graph_options;

/* An input or an output. A graph's port says what the file declares, and a plan's is exact. */
typedef struct lanemath_port {
  const char* name;
  lanemath_dtype dtype;          /* -1 for a graph's output whose type the file does not give */
  int32_t rank;                  /* -1 in a graph if the file does not say */
  const int64_t* shape;          /* -1 in a graph for a size that is free */
  const char* const* axis_names; /* in a graph: each free size's name, or else ""; NULL in a plan */
  int64_t bytes;                 /* in a plan: of the dense array */
  int32_t steers;   /* in a plan: 1 if it holds only for the values that this input had */
  int32_t reserved; /* 0 */
} lanemath_port;

/* Its pointers last as long as the graph. */
typedef struct lanemath_graph_info {
  size_t struct_size; /* set it to sizeof(lanemath_graph_info) before the call */
  const lanemath_port* inputs;
  int64_t input_count;
  const lanemath_port* outputs;
  int64_t output_count;
  const char* metadata; /* the file's metadata_props, as a JSON object of strings */
  int64_t weight_bytes; /* the memory that the weights take */
} lanemath_graph_info;

/* Its pointers last as long as the plan. */
typedef struct lanemath_plan_info {
  size_t struct_size; /* set it to sizeof(lanemath_plan_info) before the call */
  const lanemath_port* inputs;
  int64_t input_count;
  const lanemath_port* outputs;
  int64_t output_count;
  int64_t workspace_bytes;
  int64_t step_count;
  int64_t multiply_adds; /* in a run's products; an If that stays data counts both branches */
  int64_t weight_bytes;  /* that those products read */
} lanemath_plan_info;

/* One run's arrays, in the order of the ports: dense, row-major, and of the plan's types and
 * shapes. No output may overlap another array. Zero the fields that you do not use. */
typedef struct lanemath_graph_io {
  size_t struct_size; /* sizeof(lanemath_graph_io) */
  const void* const* inputs;
  int64_t input_count;
  void* const* outputs;
  int64_t output_count;

  /* Memory for the run to work in, of any alignment, or NULL to have it allocated. It carries
   * nothing from one run to the next. A stream has its own. */
  void* workspace;
  int64_t workspace_bytes;

  double* step_seconds; /* [step_count], to which each step's time is added; or NULL */

  /* 1 keeps the run on this thread, where it neither allocates, locks nor enters the kernel. That
   * needs a workspace, or a stream. */
  int32_t realtime;
  int32_t reserved; /* 0 */
} lanemath_graph_io;

/* An input that an output feeds in the next call. The two must have one type and shape. */
typedef struct lanemath_state {
  const char* input;
  const char* output;
  const void* initial; /* which is copied; NULL for zeros */
} lanemath_state;

/* The path is UTF-8. Everything that Lanemath cannot run is refused here, in one message, as
 * LANEMATH_UNSUPPORTED. docs/graphs.md states the limits. */
lanemath_status lanemath_graph_open(const char* path, const lanemath_graph_options* options,
                                    lanemath_graph** graph);

/* The same for a file's contents. They are not needed afterwards. */
lanemath_status lanemath_graph_from_bytes(const void* bytes, int64_t size,
                                          const lanemath_graph_options* options,
                                          lanemath_graph** graph);

/* NULL is allowed, as for plans and streams. */
void lanemath_graph_destroy(lanemath_graph* graph);

lanemath_status lanemath_graph_get_info(const lanemath_graph* graph, lanemath_graph_info* info);

/* A JSON object that lasts as long as the graph:
 *   "producer", "name", "domain", "description", "version", "opsets" (by domain),
 *   "weights": {"count", "elements", "bytes"}, as the file stores them,
 *   "missing": a phrase for each thing that Lanemath cannot run,
 *   "nodes": [{"name", "type", "inputs", "outputs", "depth"}], in an order in which they can run.
 * Functions are inlined. The nodes of an If's, Loop's or Scan's body follow it, one deeper. */
lanemath_status lanemath_graph_describe(const lanemath_graph* graph, const char** json);

/* Reads again the file that a graph was opened from, as one that needs no external data. It fails
 * if the file has changed. *size is the room in `bytes`, and becomes the file's size; if `bytes` is
 * NULL, only that happens. */
lanemath_status lanemath_graph_read_file(const lanemath_graph* graph, void* bytes, int64_t* size);

/* `inputs` has a dense tensor for each of the graph's inputs, or is NULL if the file fixes all
 * their shapes. A tensor's data is read only if it steers a shape, such as a sample rate that picks
 * a branch, and may otherwise be NULL. Only an input of up to 16 elements can steer. */
lanemath_status lanemath_plan_create(const lanemath_graph* graph, const lanemath_tensor* inputs,
                                     int64_t input_count, lanemath_plan** plan);
void lanemath_plan_destroy(lanemath_plan* plan);

lanemath_status lanemath_plan_get_info(const lanemath_plan* plan, lanemath_plan_info* info);

/* A JSON array that lasts as long as the plan, with {"kind", "nodes": [names]} for each step. */
lanemath_status lanemath_plan_describe(const lanemath_plan* plan, const char** json);

/* Other steering values than the plan's are an error, and so is an index out of range. A run that
 * fails writes no output. */
lanemath_status lanemath_plan_run(const lanemath_plan* plan, const lanemath_graph_io* io);

lanemath_status lanemath_stream_create(const lanemath_plan* plan, const lanemath_state* states,
                                       int64_t state_count, lanemath_stream** stream);
void lanemath_stream_destroy(lanemath_stream* stream);

/* Goes on with another plan of the same graph, in which the states have the same shapes. This may
 * allocate. */
lanemath_status lanemath_stream_use_plan(lanemath_stream* stream, const lanemath_plan* plan);

/* As lanemath_plan_run, with NULL in the place of each state's input and output. A run that fails
 * leaves the states as they were. */
lanemath_status lanemath_stream_run(lanemath_stream* stream, const lanemath_graph_io* io);

/* Returns every state to its initial value. Like the next two, it is safe in real time. */
lanemath_status lanemath_stream_reset(lanemath_stream* stream);

/* Copy a state, named by its input, from or to an array of exactly its size. */
lanemath_status lanemath_stream_get_state(const lanemath_stream* stream, const char* input,
                                          void* values, int64_t bytes);
lanemath_status lanemath_stream_set_state(lanemath_stream* stream, const char* input,
                                          const void* values, int64_t bytes);

#ifdef __cplusplus
}
#endif

#endif
