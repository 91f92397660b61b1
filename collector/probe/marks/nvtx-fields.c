#include "probe/marks/nvtx-fields.h"

#include "probe/checked-read.h"
#include "probe/probe.h"

#include <errno.h>

#define N_BUCKETS 256
#define MAX_ENTRIES 256
#define MAX_TEXT_BYTES 256
#define MAX_NESTING 4
#define UNKNOWN SIZE_MAX

#define IS_GIVEN(attributes, bit) (((attributes)->given >> (bit)&1) != 0)
#define FIRST_CHOSEN_ID (UINT64_C(1) << 32)

/* NVTX's own numbers. */
enum {
  SCHEMA_STATIC = 1,
  SCHEMA_DYNAMIC = 2,
  TYPE_STRING = 75,
  TYPE_UTF8_STRING = 76,
  FLAG_POINTER = 1 << 1,
  FLAGS_OFFSET = 3 << 2,
  FLAGS_ARRAY = 7 << 4,
  ARRAY_OF_FIXED_SIZE = 1 << 4,
  ARRAY_UP_TO_ZERO = 2 << 4,
  FLAG_HIDDEN = 1 << 9,
  FLAGS_MEANING = 3 << 10,
  MEANS_MESSAGE = 1 << 10,
};

typedef struct {
  uint8_t size;
  uint8_t type; /* WplSpoolFieldType */
} Scalar;

/* clang-format off */
static const Scalar scalars[] = {
    [1] = {1, WPL_FIELD_SIGNED}, {1, WPL_FIELD_UNSIGNED}, {2, WPL_FIELD_SIGNED}, {2, WPL_FIELD_UNSIGNED},
    {4, WPL_FIELD_SIGNED}, {4, WPL_FIELD_UNSIGNED}, {8, WPL_FIELD_SIGNED}, {8, WPL_FIELD_UNSIGNED},
    {8, WPL_FIELD_SIGNED}, {8, WPL_FIELD_UNSIGNED},
    [11] = {1, WPL_FIELD_SIGNED}, {1, WPL_FIELD_UNSIGNED}, {2, WPL_FIELD_SIGNED}, {2, WPL_FIELD_UNSIGNED},
    {4, WPL_FIELD_SIGNED}, {4, WPL_FIELD_UNSIGNED}, {8, WPL_FIELD_SIGNED}, {8, WPL_FIELD_UNSIGNED},
    [19] = {4, WPL_FIELD_REAL}, {8, WPL_FIELD_REAL},
    [22] = {8, WPL_FIELD_UNSIGNED}, {8, WPL_FIELD_ADDRESS},
    [32] = {1, WPL_FIELD_UNSIGNED},
    [43] = {4, WPL_FIELD_REAL}, {8, WPL_FIELD_REAL},
    [68] = {4, WPL_FIELD_CATEGORY}, {4, WPL_FIELD_COLOR}, {8, WPL_FIELD_UNSIGNED},
    [71] = {4, WPL_FIELD_UNSIGNED}, {8, WPL_FIELD_UNSIGNED}, {4, WPL_FIELD_UNSIGNED}, {8, WPL_FIELD_UNSIGNED},
    [80] = {8, WPL_FIELD_TEXT}, /* a registered string, whose handle is its id */
};
/* clang-format on */

typedef struct {
  uint64_t flags, type, length, offset; /* an enumerator has its value in `type` */
  uint32_t name;
} Entry;

typedef enum {
  SCHEMA,
  ENUMERATION,
  CATEGORY, /* its one entry is its name */
} Sort;

/* Never changed or freed once listed. */
typedef struct Registered Registered;
struct Registered {
  const Registered *next;
  uint64_t id;
  uint32_t domain;
  Sort sort;
  size_t size, packing;
  size_t n_entries;
  Entry entries[];
};

static const Registered *_Atomic buckets[N_BUCKETS];

static const Registered *find(uint32_t domain, uint64_t id, bool is_category) {
  const Registered *found = buckets[id % N_BUCKETS];
  while (found != NULL &&
         (found->id != id || found->domain != domain || (found->sort == CATEGORY) != is_category))
    found = found->next;
  return found;
}

static Registered *new_registered(const Registered *head) {
  static _Atomic uint64_t last_id = FIRST_CHOSEN_ID;
  int saved_errno = errno;
  Registered *made = malloc(sizeof *head + head->n_entries * sizeof(Entry));
  errno = saved_errno;
  if (made == NULL)
    return NULL;
  *made = *head;
  if (made->id == 0)
    made->id = ++last_id;
  return made;
}

static uint64_t list(Registered *registered) {
  const Registered *_Atomic *bucket = &buckets[registered->id % N_BUCKETS];
  registered->next = *bucket;
  while (!atomic_compare_exchange_weak(bucket, &registered->next, registered))
    continue;
  return registered->id;
}

uint64_t wpl_nvtx_register_schema(uint32_t domain, const WplNvtxSchema *schema) {
  if (schema == NULL || !IS_GIVEN(schema, 2) || !IS_GIVEN(schema, 4) || schema->entries == NULL)
    return 0;
  size_t count = 0;
  size_t most = IS_GIVEN(schema, 5) && schema->n_entries != 0 ? schema->n_entries : MAX_ENTRIES;
  /* Of a union, only the size is of use. */
  while ((schema->type == SCHEMA_STATIC || schema->type == SCHEMA_DYNAMIC) && count < most &&
         count < MAX_ENTRIES && schema->entries[count].type != 0)
    count++;
  Registered *made = new_registered(
      &(Registered){.id = IS_GIVEN(schema, 8) ? schema->id : 0,
                    .domain = domain,
                    .sort = SCHEMA,
                    .size = IS_GIVEN(schema, 6) && schema->type != SCHEMA_DYNAMIC ? schema->size : 0,
                    .packing = IS_GIVEN(schema, 7) ? schema->alignment : 0,
                    .n_entries = count});
  for (size_t i = 0; made != NULL && i < count; i++) {
    const WplNvtxSchemaEntry *entry = &schema->entries[i];
    made->entries[i] =
        (Entry){entry->flags, entry->type, entry->length, entry->offset, wpl_probe_define_text(entry->name)};
  }
  return made != NULL ? list(made) : 0;
}

uint64_t wpl_nvtx_register_enum(uint32_t domain, const WplNvtxEnum *enumeration) {
  if (enumeration == NULL || !IS_GIVEN(enumeration, 2) || !IS_GIVEN(enumeration, 3) ||
      !IS_GIVEN(enumeration, 4) || enumeration->entries == NULL ||
      __builtin_popcountl(enumeration->size) != 1 || enumeration->size > 8)
    return 0;
  Registered *made = new_registered(&(Registered){
      .id = IS_GIVEN(enumeration, 5) ? enumeration->id : 0,
      .domain = domain,
      .sort = ENUMERATION,
      .size = enumeration->size,
      .n_entries = enumeration->n_entries < MAX_ENTRIES ? enumeration->n_entries : MAX_ENTRIES});
  for (size_t i = 0; made != NULL && i < made->n_entries; i++)
    made->entries[i] = (Entry){.type = enumeration->entries[i].value,
                               .name = wpl_probe_define_text(enumeration->entries[i].name)};
  return made != NULL ? list(made) : 0;
}

void wpl_nvtx_name_category(uint32_t domain, uint32_t category, const char *name) {
  uint32_t id = wpl_probe_define_text(name);
  const Registered *known = find(domain, category, true);
  if (category == 0 || (known != NULL && known->entries[0].name == id))
    return;
  Registered *made =
      new_registered(&(Registered){.id = category, .domain = domain, .sort = CATEGORY, .n_entries = 1});
  if (made != NULL) {
    made->entries[0] = (Entry){.name = id};
    list(made);
  }
}

static void add_field(uint32_t domain, WplSpoolField field, WplNvtxFields *fields) {
  const Registered *category = field.type == WPL_FIELD_CATEGORY ? find(domain, field.value, true) : NULL;
  if (category != NULL)
    field = (WplSpoolField){0, WPL_FIELD_CATEGORY_NAME, category->entries[0].name};
  if (fields->count < WPL_MAX_NVTX_FIELDS)
    fields->items[fields->count++] = field;
}

static WplSpoolField read_scalar(uint32_t name, Scalar scalar, const void *bytes) {
  union {
    uint64_t bits;
    float single;
    double real;
  } value = {0};
  memcpy(&value, bytes, scalar.size);
  int unused_bits = 64 - 8 * scalar.size;
  if (scalar.type == WPL_FIELD_SIGNED)
    value.bits = (uint64_t)((int64_t)(value.bits << unused_bits) >> unused_bits);
  else if (scalar.type == WPL_FIELD_REAL && scalar.size == sizeof(float))
    value.real = value.single;
  return (WplSpoolField){name, scalar.type, value.bits};
}

/* No other code has looked at these pointers, so they are not trusted. */
static uint32_t read_text(const char *bytes, size_t size, bool is_pointer) {
  char text[MAX_TEXT_BYTES + 1] = "";
  if (!is_pointer) {
    memcpy(text, bytes, size < MAX_TEXT_BYTES ? size : MAX_TEXT_BYTES);
  } else {
    uint64_t address;
    memcpy(&address, bytes, sizeof address);
    size_t in_page = WPL_SMALLEST_PAGE - address % WPL_SMALLEST_PAGE;
    if (!wpl_checked_read(address, text, MAX_TEXT_BYTES) && in_page < MAX_TEXT_BYTES)
      wpl_checked_read(address, text, in_page);
  }
  return wpl_probe_intern(text);
}

typedef struct {
  size_t size, alignment; /* the size is UNKNOWN if it depends on what is not read here */
  bool is_readable, is_text, is_pointer;
  Scalar scalar;
  const Registered *inner;
} Shape;

static Shape shape_of(uint32_t domain, const Entry *entry) {
  uint64_t array = entry->flags & FLAGS_ARRAY;
  bool is_text = entry->type == TYPE_STRING || entry->type == TYPE_UTF8_STRING;
  if ((entry->flags & (FLAG_POINTER | FLAGS_OFFSET)) != 0 || (is_text && array == 0 && entry->length == 0)) {
    bool is_plain_text =
        is_text && !(entry->flags & FLAGS_OFFSET) && (array == 0 || array == ARRAY_UP_TO_ZERO);
    return (Shape){sizeof(void *), sizeof(void *), is_plain_text, is_text, true};
  }
  if (is_text)
    return (Shape){array <= ARRAY_OF_FIXED_SIZE ? entry->length : UNKNOWN, 1, array <= ARRAY_UP_TO_ZERO,
                   true};

  Shape shape = {UNKNOWN, 1, .inner = find(domain, entry->type, false)};
  if (entry->type < sizeof scalars / sizeof *scalars)
    shape.scalar = scalars[entry->type];
  else if (shape.inner != NULL && shape.inner->sort == ENUMERATION)
    shape.scalar = (Scalar){shape.inner->size, WPL_FIELD_UNSIGNED};
  size_t size = shape.scalar.size != 0 ? shape.scalar.size : shape.inner != NULL ? shape.inner->size : 0;
  if (size == 0)
    return shape;
  shape.alignment = size % 8 == 0 ? 8 : size & -size;
  shape.is_readable = array == 0;
  if (array > ARRAY_OF_FIXED_SIZE ||
      __builtin_mul_overflow(size, array != 0 ? entry->length : 1, &shape.size))
    shape.size = UNKNOWN;
  return shape;
}

static void read_value(uint32_t domain, const Entry *entry, Shape shape, const char *bytes,
                       WplNvtxFields *fields) {
  WplSpoolField field = shape.is_text ? (WplSpoolField){entry->name, WPL_FIELD_TEXT,
                                                        read_text(bytes, shape.size, shape.is_pointer)}
                                      : read_scalar(entry->name, shape.scalar, bytes);
  for (size_t i = 0; shape.inner != NULL && field.type != WPL_FIELD_TEXT && i < shape.inner->n_entries; i++)
    if (shape.inner->entries[i].type == field.value)
      field = (WplSpoolField){entry->name, WPL_FIELD_TEXT, shape.inner->entries[i].name};
  if (field.type == WPL_FIELD_TEXT && (entry->flags & FLAGS_MEANING) == MEANS_MESSAGE)
    fields->message = field.value;
  else if (!(entry->flags & FLAG_HIDDEN))
    add_field(domain, field, fields);
}

static void read_struct(const Registered *schema, const char *bytes, size_t size, int nesting,
                        WplNvtxFields *fields) {
  if (schema->size != 0 && schema->size < size)
    size = schema->size;
  size_t end = 0;
  for (const Entry *entry = schema->entries; entry < schema->entries + schema->n_entries; entry++) {
    Shape shape = shape_of(schema->domain, entry);
    size_t alignment =
        schema->packing != 0 && schema->packing < shape.alignment ? schema->packing : shape.alignment;
    size_t at = entry->offset != 0 ? entry->offset
                : end != UNKNOWN   ? (end + alignment - 1) / alignment * alignment
                                   : UNKNOWN;
    if (at < size && shape.is_text && shape.is_readable && shape.size == UNKNOWN)
      shape.size = strnlen(bytes + at, size - at - 1) + 1;
    end = at < size && shape.size <= size - at ? at + shape.size : UNKNOWN;
    if (end == UNKNOWN || !shape.is_readable)
      continue;
    if (shape.inner == NULL || shape.inner->sort != SCHEMA)
      read_value(schema->domain, entry, shape, bytes + at, fields);
    else if (nesting < MAX_NESTING)
      read_struct(shape.inner, bytes + at, shape.size, nesting + 1, fields);
  }
}

void wpl_nvtx_read_payloads(uint32_t domain, const WplNvtxPayload *payloads, size_t count,
                            WplNvtxFields *fields) {
  for (size_t i = 0; payloads != NULL && i < count && i < WPL_MAX_NVTX_FIELDS; i++) {
    const WplNvtxPayload *payload = &payloads[i];
    const Registered *schema = find(domain, payload->schema, false);
    if (payload->bytes == NULL)
      continue;
    if (schema != NULL && schema->sort == SCHEMA) {
      read_struct(schema, payload->bytes, payload->size, 0, fields);
      continue;
    }
    /* One value of a type that needs no schema. */
    Entry entry = {.type = payload->schema, .length = payload->size};
    Shape shape = shape_of(domain, &entry);
    if (shape.is_text && shape.size == UNKNOWN)
      shape.size = strnlen(payload->bytes, MAX_TEXT_BYTES);
    if (shape.is_readable && shape.size <= payload->size)
      read_value(domain, &entry, shape, payload->bytes, fields);
  }
}

void wpl_nvtx_read_attributes(uint32_t domain, const WplNvtxAttributes *attributes, WplNvtxFields *fields) {
  static const Scalar payload_types[] = {
      [1] = {8, WPL_FIELD_UNSIGNED}, {8, WPL_FIELD_SIGNED}, {8, WPL_FIELD_REAL},
      {4, WPL_FIELD_UNSIGNED},       {4, WPL_FIELD_SIGNED}, {4, WPL_FIELD_REAL},
  };
  if (attributes->color_type != 0)
    add_field(domain, (WplSpoolField){0, WPL_FIELD_COLOR, attributes->color}, fields);
  if (attributes->category != 0)
    add_field(domain, (WplSpoolField){0, WPL_FIELD_CATEGORY, attributes->category}, fields);
  int32_t type = attributes->payload_type;
  if (type == WPL_NVTX_EXTENDED_PAYLOAD)
    wpl_nvtx_read_payloads(domain, (const WplNvtxPayload *)attributes->payload,
                           (uint32_t)attributes->reserved, fields);
  else if (type > 0 && (size_t)type < sizeof payload_types / sizeof *payload_types)
    add_field(domain, read_scalar(0, payload_types[type], &attributes->payload), fields);
}
