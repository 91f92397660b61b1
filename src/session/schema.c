#include "session/schema.h"

/* A plain column's type follows from its member's. */
#define TYPE_OF(value)                                                                                       \
  _Generic(value, const char *: WPL_COLUMN_TEXT, int64_t: WPL_COLUMN_INT64, uint32_t: WPL_COLUMN_UINT32, double: WPL_COLUMN_DOUBLE)
#define PLAIN(Row, member)                                                                                   \
  { #member, offsetof(Row, member), TYPE_OF(((Row *)NULL)->member), 0 }
#define ENUM(Row, member, count)                                                                             \
  { #member, offsetof(Row, member), WPL_COLUMN_ENUM, count }
#define ID(Row, member, table)                                                                               \
  { #member, offsetof(Row, member), WPL_COLUMN_ID, table }
#define TABLE(Row, columns)                                                                                  \
  { #columns, sizeof(Row), columns, G_N_ELEMENTS(columns) }

static const WplColumn info[] = {
    PLAIN(WplInfo, title),     PLAIN(WplInfo, producer),    PLAIN(WplInfo, command),
    PLAIN(WplInfo, options),   PLAIN(WplInfo, directory),   PLAIN(WplInfo, environment),
    PLAIN(WplInfo, entry),     PLAIN(WplInfo, exit_status), PLAIN(WplInfo, dropped),
    PLAIN(WplInfo, epoch_ns),  PLAIN(WplInfo, duration),    PLAIN(WplInfo, n_events),
    PLAIN(WplInfo, cut_short), PLAIN(WplInfo, partly_read), PLAIN(WplInfo, launch_skew),
};

static const WplColumn warnings[] = {
    PLAIN(WplWarning, message),   PLAIN(WplWarning, is_note), PLAIN(WplWarning, message_id),
    PLAIN(WplWarning, plural_id), PLAIN(WplWarning, count),   PLAIN(WplWarning, arguments),
};

static const WplColumn processes[] = {
    PLAIN(WplProcess, name),
    PLAIN(WplProcess, host),
    PLAIN(WplProcess, rank),
    PLAIN(WplProcess, pid),
};

static const WplColumn threads[] = {
    PLAIN(WplThread, name),
    PLAIN(WplThread, tid),
    ID(WplThread, process, WPL_TABLE_PROCESSES),
};

static const WplColumn devices[] = {
    PLAIN(WplDevice, name),
    PLAIN(WplDevice, host),
    PLAIN(WplDevice, memory_bytes),
    PLAIN(WplDevice, memory_bytes_per_s),
    PLAIN(WplDevice, index),
    PLAIN(WplDevice, compute_major),
    PLAIN(WplDevice, compute_minor),
    PLAIN(WplDevice, multiprocessors),
    PLAIN(WplDevice, max_threads_per_multiprocessor),
    PLAIN(WplDevice, max_blocks_per_multiprocessor),
    PLAIN(WplDevice, registers_per_multiprocessor),
    PLAIN(WplDevice, shared_bytes_per_multiprocessor),
    PLAIN(WplDevice, copy_engines),
    PLAIN(WplDevice, uuid),
    PLAIN(WplDevice, rank),
};

static const WplColumn streams[] = {
    PLAIN(WplStream, name),
    PLAIN(WplStream, number),
    ID(WplStream, process, WPL_TABLE_PROCESSES),
    ID(WplStream, device, WPL_TABLE_DEVICES),
    PLAIN(WplStream, flags),
};

static const WplColumn counters[] = {
    ENUM(WplCounter, kind, WPL_N_COUNTER_KINDS),
    ID(WplCounter, device, WPL_TABLE_DEVICES),
    ID(WplCounter, process, WPL_TABLE_PROCESSES),
    PLAIN(WplCounter, name),
    PLAIN(WplCounter, unit),
    PLAIN(WplCounter, decimals),
};

static const WplColumn sources[] = {
    PLAIN(WplSource, path),
    PLAIN(WplSource, digest),
    PLAIN(WplSource, embedded),
    PLAIN(WplSource, is_stale),
};

static const WplColumn sites[] = {
    PLAIN(WplSite, function),
    PLAIN(WplSite, variable),
    PLAIN(WplSite, reason),
    ID(WplSite, source, WPL_TABLE_SOURCES),
    PLAIN(WplSite, line),
    PLAIN(WplSite, last_line),
    ID(WplSite, caller, WPL_TABLE_SITES),
    ID(WplSite, ptx, WPL_TABLE_SOURCES),
    ID(WplSite, origin, WPL_TABLE_SITES),
    ENUM(WplSite, dependency, WPL_N_DEPENDENCIES),
    PLAIN(WplSite, flags),
    PLAIN(WplSite, module),
    PLAIN(WplSite, function_line),
    ID(WplSite, machine_code, WPL_TABLE_SOURCES),
};

static const WplColumn launches[] = {
    PLAIN(WplLaunch, grid_x),
    PLAIN(WplLaunch, grid_y),
    PLAIN(WplLaunch, grid_z),
    PLAIN(WplLaunch, block_x),
    PLAIN(WplLaunch, block_y),
    PLAIN(WplLaunch, block_z),
    PLAIN(WplLaunch, registers),
    PLAIN(WplLaunch, static_shared_bytes),
    PLAIN(WplLaunch, dynamic_shared_bytes),
    PLAIN(WplLaunch, local_bytes),
    ID(WplLaunch, device, WPL_TABLE_DEVICES),
};

static const WplColumn labels[] = {
    PLAIN(WplLabel, name),
    PLAIN(WplLabel, domain),
    ENUM(WplLabel, kind, WPL_N_KINDS),
    PLAIN(WplLabel, flags),
    ID(WplLabel, site, WPL_TABLE_SITES),
    ID(WplLabel, launch, WPL_TABLE_LAUNCHES),
    ENUM(WplLabel, direction, WPL_N_COPY_DIRECTIONS),
    ENUM(WplLabel, from_memory, WPL_N_MEMORY_KINDS),
    ENUM(WplLabel, to_memory, WPL_N_MEMORY_KINDS),
    ID(WplLabel, counter, WPL_TABLE_COUNTERS),
};

static const WplColumn runs[] = {
    PLAIN(WplRunMark, name),
    PLAIN(WplRunMark, start),
    PLAIN(WplRunMark, end),
    PLAIN(WplRunMark, cut_off),
};

static const WplColumn metrics[] = {
    PLAIN(WplMetrics, kernel),
    ID(WplMetrics, launch, WPL_TABLE_LAUNCHES),
    PLAIN(WplMetrics, duration_ns),
    PLAIN(WplMetrics, compute_pct),
    PLAIN(WplMetrics, memory_pct),
    PLAIN(WplMetrics, dram_pct),
    PLAIN(WplMetrics, fp64_pct),
    PLAIN(WplMetrics, fp32_pct),
    PLAIN(WplMetrics, tensor_pct),
    PLAIN(WplMetrics, occupancy_pct),
    PLAIN(WplMetrics, l1_hit_pct),
    PLAIN(WplMetrics, l2_hit_pct),
    PLAIN(WplMetrics, instructions),
    PLAIN(WplMetrics, local_loads),
    PLAIN(WplMetrics, local_stores),
    PLAIN(WplMetrics, dram_read_bytes),
    PLAIN(WplMetrics, dram_written_bytes),
    PLAIN(WplMetrics, fp32_operations),
    PLAIN(WplMetrics, fp64_operations),
    PLAIN(WplMetrics, peak_fp32_per_s),
    PLAIN(WplMetrics, peak_fp64_per_s),
    PLAIN(WplMetrics, peak_dram_bytes_per_s),
    PLAIN(WplMetrics, tensor_operations),
    PLAIN(WplMetrics, peak_tensor_per_s),
    PLAIN(WplMetrics, issue_pct),
    PLAIN(WplMetrics, l1_pct),
    PLAIN(WplMetrics, l2_pct),
    PLAIN(WplMetrics, active_pct),
    PLAIN(WplMetrics, load_bytes),
    PLAIN(WplMetrics, load_sectors),
    PLAIN(WplMetrics, store_bytes),
    PLAIN(WplMetrics, store_sectors),
    PLAIN(WplMetrics, l2_read_bytes),
    PLAIN(WplMetrics, l2_written_bytes),
    PLAIN(WplMetrics, shared_wavefronts),
    PLAIN(WplMetrics, shared_conflicts),
    PLAIN(WplMetrics, shared_pct),
    PLAIN(WplMetrics, threads_per_warp),
    PLAIN(WplMetrics, global_atomics),
    PLAIN(WplMetrics, shared_atomics),
    PLAIN(WplMetrics, atomic_pct),
    PLAIN(WplMetrics, long_scoreboard_pct),
    PLAIN(WplMetrics, short_scoreboard_pct),
    PLAIN(WplMetrics, barrier_pct),
    PLAIN(WplMetrics, wait_pct),
    PLAIN(WplMetrics, lg_throttle_pct),
    PLAIN(WplMetrics, mio_throttle_pct),
    PLAIN(WplMetrics, math_pipe_throttle_pct),
    PLAIN(WplMetrics, branch_resolving_pct),
};

static const WplColumn line_samples[] = {
    PLAIN(WplLineSample, kernel),  PLAIN(WplLineSample, reason),
    PLAIN(WplLineSample, samples), ID(WplLineSample, site, WPL_TABLE_SITES),
    PLAIN(WplLineSample, offset),
};

static const WplColumn instructions[] = {
    PLAIN(WplInstruction, kernel),     PLAIN(WplInstruction, offset),
    PLAIN(WplInstruction, executed),   PLAIN(WplInstruction, threads),
    PLAIN(WplInstruction, sectors),    PLAIN(WplInstruction, ideal_sectors),
    PLAIN(WplInstruction, wavefronts), PLAIN(WplInstruction, ideal_wavefronts),
    PLAIN(WplInstruction, atomics),    ID(WplInstruction, site, WPL_TABLE_SITES),
};

static const WplColumn graph_nodes[] = {
    ID(WplGraphNode, graph, WPL_TABLE_LABELS),
    ID(WplGraphNode, label, WPL_TABLE_LABELS),
    ID(WplGraphNode, stack, WPL_TABLE_SITES),
    PLAIN(WplGraphNode, start_share),
    PLAIN(WplGraphNode, end_share),
    PLAIN(WplGraphNode, bytes),
    PLAIN(WplGraphNode, number),
};

static const WplColumn made_from[] = {
    PLAIN(WplMadeFrom, recording), PLAIN(WplMadeFrom, cut_from), PLAIN(WplMadeFrom, start),
    PLAIN(WplMadeFrom, end),       PLAIN(WplMadeFrom, work_end), PLAIN(WplMadeFrom, has_gaps),
};

static const WplColumn lanes[] = {
    PLAIN(WplLane, n_events),
    PLAIN(WplLane, start),
    PLAIN(WplLane, end),
    PLAIN(WplLane, peak),
    PLAIN(WplLane, directory_chunk),
    PLAIN(WplLane, labels_chunk),
    ENUM(WplLane, track, WPL_N_TRACKS),
    PLAIN(WplLane, owner),
    PLAIN(WplLane, depth),
    PLAIN(WplLane, kinds),
    PLAIN(WplLane, first_correlation),
};

static const WplColumn stacks[] = {
    ID(WplStack, site, WPL_TABLE_SITES),
};

static const WplSchema schemas[WPL_N_TABLES] = {
    [WPL_TABLE_INFO] = TABLE(WplInfo, info),
    [WPL_TABLE_WARNINGS] = TABLE(WplWarning, warnings),
    [WPL_TABLE_PROCESSES] = TABLE(WplProcess, processes),
    [WPL_TABLE_THREADS] = TABLE(WplThread, threads),
    [WPL_TABLE_DEVICES] = TABLE(WplDevice, devices),
    [WPL_TABLE_STREAMS] = TABLE(WplStream, streams),
    [WPL_TABLE_COUNTERS] = TABLE(WplCounter, counters),
    [WPL_TABLE_SOURCES] = TABLE(WplSource, sources),
    [WPL_TABLE_SITES] = TABLE(WplSite, sites),
    [WPL_TABLE_LAUNCHES] = TABLE(WplLaunch, launches),
    [WPL_TABLE_LABELS] = TABLE(WplLabel, labels),
    [WPL_TABLE_RUNS] = TABLE(WplRunMark, runs),
    [WPL_TABLE_METRICS] = TABLE(WplMetrics, metrics),
    [WPL_TABLE_LINE_SAMPLES] = TABLE(WplLineSample, line_samples),
    [WPL_TABLE_INSTRUCTIONS] = TABLE(WplInstruction, instructions),
    [WPL_TABLE_GRAPH_NODES] = TABLE(WplGraphNode, graph_nodes),
    [WPL_TABLE_MADE_FROM] = TABLE(WplMadeFrom, made_from),
    [WPL_TABLE_LANES] = TABLE(WplLane, lanes),
    [WPL_TABLE_STACKS] = TABLE(WplStack, stacks),
};

const WplSchema *wpl_schema(WplTable table) {
  return &schemas[table];
}

char *wpl_schema_column_list(WplTable table) {
  GString *list = g_string_new("id");
  for (size_t i = 0; i < schemas[table].n_columns; i++)
    g_string_append_printf(list, ", \"%s\"", schemas[table].columns[i].name);
  return g_string_free(list, FALSE);
}

gboolean wpl_column_allows(const WplColumn *column, WplTable table, WplId id, const WplId *counts,
                           int64_t value) {
  switch (column->type) {
  case WPL_COLUMN_UINT32: return value >= 0 && value <= UINT32_MAX;
  case WPL_COLUMN_ENUM: return value >= 0 && value < column->bound;
  case WPL_COLUMN_ID:
    return value >= 0 && (column->bound == table ? value < id : value <= counts[column->bound]);
  default: return TRUE;
  }
}
