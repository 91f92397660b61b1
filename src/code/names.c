#include "code/names.h"

#include <glib/gi18n.h>
#include <libiberty/demangle.h>
#include <setjmp.h>

#define SHORT_ARGUMENTS_BYTES 48
#define MOST_NESTING 8
#define MOST_FUNCTORS 16
#define ANONYMOUS "(anonymous namespace)"

/* Past this, libiberty's arrays on the stack would be a risk on a worker thread. */
#define LONGEST_SYMBOL_BYTES 20000
/* Back references let a short symbol stand for a name of any length. */
#define LONGEST_NAME_BYTES (1 << 19)

typedef struct {
  const char *start, *end;
} Slice;

typedef struct {
  GString *text;
  jmp_buf too_long;
} Demangled;

static void append_piece(const char *piece, size_t length, void *data) {
  Demangled *demangled = data;
  if (demangled->text->len + length > LONGEST_NAME_BYTES)
    longjmp(demangled->too_long, 1); /* the callback interface allocates nothing */
  g_string_append_len(demangled->text, piece, (gssize)length);
}

static gboolean demangle_into(Demangled *demangled, const char *symbol) {
  if (setjmp(demangled->too_long) != 0)
    return FALSE;
  /* With its recursion limit, libiberty turns down every symbol over 1,024 bytes. Thrust's are longer. */
  return cplus_demangle_v3_callback(symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT, append_piece,
                                    demangled);
}

char *wpl_name_demangle(const char *symbol) {
  if (!g_str_has_prefix(symbol, "_Z") || strlen(symbol) > LONGEST_SYMBOL_BYTES)
    return g_strdup(symbol);
  Demangled demangled = {.text = g_string_new(NULL)};
  if (!demangle_into(&demangled, symbol))
    g_string_assign(demangled.text, symbol);
  return g_string_free(demangled.text, FALSE);
}

static gboolean is_word(char c) {
  return g_ascii_isalnum(c) || c == '_' || c == '$' || (guchar)c >= 0x80;
}

static gboolean starts_with(Slice text, const char *prefix) {
  size_t length = strlen(prefix);
  return (size_t)(text.end - text.start) >= length && memcmp(text.start, prefix, length) == 0;
}

static gboolean equals(Slice text, const char *word) {
  return (size_t)(text.end - text.start) == strlen(word) && starts_with(text, word);
}

/* Just past the bracket that closes the one at `at`; NULL if none does. Inside other brackets, < and > may be
 * operators. */
static const char *skip_group(const char *at, const char *end) {
  for (int angles = 0, others = 0; at < end; at++) {
    others += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
    angles += others == 0 ? (*at == '<') - (*at == '>') : 0;
    if (angles <= 0 && others <= 0)
      return angles == 0 && others == 0 ? at + 1 : NULL;
  }
  return NULL;
}

static const char *skip_word(const char *at, const char *end) {
  while (at < end && is_word(*at))
    at++;
  return at;
}

/* The last component of a qualified name, and what is around it. */
typedef struct {
  Slice owner;      /* the component before, if any */
  Slice identifier; /* "scale", "operator()", "{lambda(int)#1}" */
  Slice arguments;  /* between the angle brackets; empty if there are none */
  gboolean has_parameters, has_return_type;
} Name;

static const char *skip_identifier(const char *at, const char *end) {
  if (starts_with((Slice){at, end}, ANONYMOUS))
    return at + strlen(ANONYMOUS);
  if (at < end && *at == '{')
    return skip_group(at, end);
  const char *after = skip_word(at < end && *at == '~' ? at + 1 : at, end);
  if (!equals((Slice){at, after}, "operator"))
    return after == at ? NULL : after;
  if (starts_with((Slice){after, end}, "()"))
    after += 2;
  while (after < end && *after != '(')
    after++;
  return after;
}

/* FALSE unless all of `text` reads as [type] a::b<…>::c<…>[(…) const]. */
static gboolean parse(Slice text, Name *name) {
  *name = (Name){0};
  for (const char *at = text.start;;) {
    const char *after = skip_identifier(at, text.end);
    if (after == NULL)
      return FALSE;
    name->identifier = (Slice){at, after};
    name->arguments = (Slice){after, after};
    name->has_parameters = FALSE;
    for (at = after; at < text.end && strchr("<([", *at) != NULL; at = after) {
      if ((after = skip_group(at, text.end)) == NULL)
        return FALSE;
      if (*at == '<')
        name->arguments = (Slice){at + 1, after - 1};
      name->has_parameters |= *at == '(';
    }
    if (name->has_parameters && starts_with((Slice){at, text.end}, " const"))
      at += strlen(" const");
    if (at == text.end || (name->has_parameters && starts_with((Slice){at, text.end}, " [clone ")))
      return TRUE;
    if (starts_with((Slice){at, text.end}, "::")) {
      if (*name->identifier.start != '{' && !starts_with(name->identifier, "operator"))
        name->owner = name->identifier;
      at += 2;
      continue;
    }
    const char *type_end = at;
    while (at < text.end && strchr("*& ", *at) != NULL)
      at++;
    if (at == type_end || name->has_parameters)
      return FALSE;
    *name = (Name){.has_return_type = TRUE};
  }
}

static gboolean parse_function(const char *text, Name *name) {
  if (!parse((Slice){text, text + strlen(text)}, name))
    return FALSE;
  /* The demangler gives a return type to templates alone, so "copy in (large)" or "my step(2)" is prose. */
  gboolean is_template = name->arguments.start != name->arguments.end;
  return is_template || (name->has_parameters && (!name->has_return_type || name->owner.start != NULL));
}

static void append(GString *out, Slice text) {
  g_string_append_len(out, text.start, text.end - text.start);
}

/* Appends `text` without the qualifiers and casts in it: "a::b<(c::d)1, e::f>" gives "b<1, f>". */
static void append_unqualified(GString *out, Slice text) {
  for (const char *at = text.start; at < text.end;) {
    const char *after = *at == '(' ? skip_group(at, MIN(text.end, at + 256)) : skip_word(at, text.end);
    if (after == NULL || after == at)
      after = at + 1;
    gboolean is_qualifier = starts_with((Slice){after, text.end}, "::");
    gboolean is_cast = *at == '(' && after < text.end && g_ascii_isdigit(*after);
    if (is_qualifier && (is_word(*at) || equals((Slice){at, after}, ANONYMOUS)))
      after += 2;
    else if (!is_cast && !(*at == ' ' && after < text.end && *after == '>'))
      append(out, (Slice){at, after});
    at = after;
  }
}

/* Whether a word inside template arguments says nothing about what the kernel does. */
static gboolean is_plumbing(Slice word) {
  static const char *const parts[] = {
      "policy",       "iterator",      "wrapper",  "offsetcalc",  "gpu_kernel", "metadata",
      "algorithm",    "unnamed",       "params",   "agent",       "tuple",      "device_ptr",
      "unaryfunctor", "binaryfunctor", "withcast", "withoutcast", "reduceop",   "use_default"};
  static const char *const words[] = {
      "array",   "lambda",  "operator", "const",         "unsigned", "signed",    "char",
      "short",   "int",     "long",     "float",         "double",   "bool",      "void",
      "true",    "false",   "half",     "bfloat16",      "complex",  "anonymous", "namespace",
      "functor", "pointer", "__half",   "__nv_bfloat16", NULL};
  if (g_ascii_isdigit(*word.start) || word.end - word.start < 3)
    return TRUE;
  g_autofree char *lower = g_ascii_strdown(word.start, word.end - word.start);
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
    if (strstr(lower, parts[i]) != NULL)
      return TRUE;
  return g_strv_contains(words, lower);
}

/* Libraries launch everything through a few generic kernels. What such a kernel does is the first of its
 * arguments that is not plumbing: a functor, or the function that a lambda was written in. */
static void append_telling_argument(GString *out, Slice arguments) {
  for (const char *at = arguments.start; at < arguments.end;) {
    const char *after = skip_word(at, arguments.end);
    if (after == at) {
      at++;
      continue;
    }
    Slice word = {at, after};
    at = after;
    if (starts_with((Slice){after, arguments.end}, "::") || is_plumbing(word))
      continue;
    append(out, word);
    const char *own_end = after < arguments.end && *after == '<' ? skip_group(after, arguments.end) : NULL;
    g_autoptr(GString) own = g_string_new(NULL);
    if (own_end != NULL)
      append_unqualified(own, (Slice){after, own_end});
    if (own->len <= SHORT_ARGUMENTS_BYTES / 2)
      g_string_append(out, own->str);
    g_string_append(out, ", ");
    break;
  }
  g_string_append(out, "…");
}

/* Lambdas and functors. A kernel that takes one as a template argument only wraps it. */

static gboolean is_lambda(Slice component) {
  return starts_with(component, "{lambda") || starts_with(component, "[lambda"); /* as Nsight has it */
}

/* Takes what lies before the first `separator` outside brackets off `list`. */
static Slice take_until(Slice *list, const char *separator) {
  const char *at = list->start;
  while (at < list->end && !starts_with((Slice){at, list->end}, separator))
    at = strchr("<([{", *at) != NULL ? skip_group(at, list->end) ?: list->end : at + 1;
  Slice taken = {list->start, at};
  list->start = at < list->end ? at + strlen(separator) : at;
  while (taken.end > taken.start && taken.end[-1] == ' ')
    taken.end--;
  return taken;
}

static Slice last_component(Slice type) {
  Slice last = type;
  while (type.start < type.end)
    last = take_until(&type, "::");
  return last;
}

static Slice word_of(Slice component) {
  return (Slice){component.start, skip_word(component.start, component.end)};
}

static Slice arguments_of(Slice component) {
  const char *open = word_of(component).end;
  const char *end = open < component.end && *open == '<' ? skip_group(open, component.end) : NULL;
  return end != NULL ? (Slice){open + 1, end - 1} : (Slice){open, open};
}

static gboolean is_in_library(Slice name) {
  static const char *const namespaces[] = {
      "at::", "c10::", "torch::", "std::", "cuda::", "cub::", "thrust::", "Kokkos::", "RAJA::", "camp::"};
  for (size_t i = 0; i < G_N_ELEMENTS(namespaces); i++)
    if (starts_with(name, namespaces[i]))
      return TRUE;
  return FALSE;
}

/* The user's lambda among `arguments`. One that is passed to another lambda's function goes before that. */
static gboolean find_lambda(Slice arguments, int depth, Slice *body) {
  while (depth < MOST_NESTING && arguments.start < arguments.end) {
    Slice type = take_until(&arguments, ", "), component = type;
    for (Slice rest = type; rest.start < rest.end;) {
      component = take_until(&rest, "::");
      if (find_lambda(arguments_of(component), depth + 1, body))
        return TRUE;
    }
    if (is_lambda(component) && !is_in_library(type)) {
      *body = type;
      return TRUE;
    }
  }
  return FALSE;
}

/* The user's first class among `arguments`, other than those that data is made of. */
static gboolean find_functor(Slice arguments, int depth, Slice *body) {
  while (depth < MOST_NESTING && arguments.start < arguments.end) {
    Slice type = take_until(&arguments, ", "), last = last_component(type), word = word_of(last);
    if (word.start == word.end || type.end[-1] == '*')
      continue;
    gboolean holds_data = is_plumbing(word) &&
                          g_strstr_len(word.start, word.end - word.start, "wrapper") == NULL &&
                          g_strstr_len(word.start, word.end - word.start, "Agent") == NULL;
    if (is_in_library(type) && !holds_data && find_functor(arguments_of(last), depth + 1, body))
      return TRUE;
    if (!is_in_library(type) && !is_plumbing(word)) {
      *body = type;
      return TRUE;
    }
  }
  return FALSE;
}

static gboolean is_of_kokkos(const Name *kernel) {
  return starts_with(kernel->identifier, "cuda_parallel_launch");
}

/* Any template may take a class. Only these libraries' kernels are known to do nothing but call it. */
static gboolean find_body(const Name *kernel, Slice *body) {
  gboolean is_launcher = is_of_kokkos(kernel) || equals(kernel->owner, "for_each") ||
                         equals(kernel->owner, "transform") || equals(kernel->identifier, "_kernel_agent");
  return find_lambda(kernel->arguments, 0, body) || (is_launcher && find_functor(kernel->arguments, 0, body));
}

static void append_with_short_arguments(GString *out, Slice component) {
  Slice arguments = arguments_of(component);
  append(out, word_of(component));
  size_t before = out->len;
  if (arguments.start != arguments.end)
    append_unqualified(out, (Slice){arguments.start - 1, arguments.end + 1});
  if (out->len - before > SHORT_ARGUMENTS_BYTES / 2)
    g_string_truncate(out, before);
}

/* Lambdas are numbered for each list of parameters, so where a kernel takes any, the list is needed too. */
static void append_lambda(GString *out, Slice lambda, gboolean with_parameters) {
  g_string_append(out, out->len > 0 ? "::lambda" : "lambda");
  Slice parameters = {lambda.start + strlen("{lambda"), lambda.end};
  if (with_parameters && starts_with(parameters, "(") &&
      (parameters.end = skip_group(parameters.start, lambda.end)) != NULL)
    append_unqualified(out, parameters);
  Slice number = {lambda.end, lambda.end};
  while (number.end > lambda.start && strchr(")]}", number.end[-1]) != NULL)
    number.start = --number.end;
  while (number.start > lambda.start && g_ascii_isdigit(number.start[-1]))
    number.start--;
  g_string_append_c(out, '#');
  append(out, number);
}

/* "step::lambda#2 (for_all_kernel)". The body comes first, since a name is cut at its end. */
static char *name_after_body(const Name *kernel, Slice body) {
  GString *out = g_string_new(NULL);
  while (body.start < body.end) {
    Slice component = take_until(&body, "::");
    if (is_lambda(component))
      append_lambda(out, component, is_of_kokkos(kernel));
    else if (!equals(word_of(component), "operator"))
      append_with_short_arguments(g_string_truncate(out, 0), component);
  }
  Slice arguments = kernel->arguments;
  g_string_append(out, " (");
  append(out,
         is_of_kokkos(kernel) ? word_of(last_component(take_until(&arguments, ", "))) : kernel->identifier);
  return g_string_free(g_string_append_c(out, ')'), FALSE);
}

static gboolean is_call_of(const char *function, Slice type) {
  Slice last = last_component(type);
  g_autofree char *call = g_strdup_printf("%.*s::operator()", (int)(last.end - last.start), last.start);
  const char *found = last.start != last.end ? strstr(function, call) : NULL;
  return found != NULL && (found == function || !is_word(found[-1]));
}

gboolean wpl_name_is_body_of(const char *function, const char *kernel) {
  Name parsed;
  Slice body;
  if (!parse_function(kernel, &parsed))
    return FALSE;
  if (find_body(&parsed, &body))
    return is_call_of(function, body);
  for (int i = 0; i < MOST_FUNCTORS && parsed.arguments.start < parsed.arguments.end; i++)
    if (is_call_of(function, take_until(&parsed.arguments, ", ")))
      return TRUE;
  return FALSE;
}

gboolean wpl_name_is_class_operator(const char *function) {
  Slice rest = {function, function + strlen(function)}, owner = {function, function}, last = owner;
  while (rest.start < rest.end) {
    owner = last;
    last = take_until(&rest, "::");
  }
  return !is_lambda(owner) && (starts_with(last, "operator()") || starts_with(last, "operator[]"));
}

const char *wpl_name_translate(const char *name) {
  static const char *const own[] = {
      N_("CUPTI resources"),         N_("CUPTI buffer flush"),
      N_("CUPTI instrumentation"),   N_("CUPTI buffer request"),
      N_("JIT compilation"),         N_("Module loading"),
      N_("Kernel loading"),          N_("Driver initialization"),
      N_("Context creation"),        N_("Extending the spool"),
      N_("Starting the profiler"),   N_("Stopping the profiler"),
      N_("Saving line information"), NULL,
  };
  return g_strv_contains(own, name) ? _(name) : name;
}

char *wpl_name_shorten(const char *name) {
  Name parsed;
  if (!parse_function(name, &parsed))
    return g_strdup(wpl_name_translate(name));
  Slice body;
  if (find_body(&parsed, &body))
    return name_after_body(&parsed, body);
  GString *out = g_string_new(NULL);
  gboolean is_nameless = *parsed.identifier.start == '{' || starts_with(parsed.identifier, "operator");
  if (is_nameless && parsed.owner.start != NULL) {
    append(out, parsed.owner);
    g_string_append(out, "::");
  }
  append(out, parsed.identifier);
  if (parsed.arguments.start == parsed.arguments.end)
    return g_string_free(out, FALSE);

  g_string_append_c(out, '<');
  size_t before = out->len;
  append_unqualified(out, parsed.arguments);
  if (out->len - before > SHORT_ARGUMENTS_BYTES) {
    g_string_truncate(out, before);
    append_telling_argument(out, parsed.arguments);
  }
  while (out->str[out->len - 1] == ' ')
    g_string_truncate(out, out->len - 1);
  g_string_append_c(out, '>');
  return g_string_free(out, FALSE);
}

char *wpl_name_identifier(const char *name) {
  Name parsed;
  if (!parse((Slice){name, name + strlen(name)}, &parsed))
    return g_strdup(name);
  return g_strndup(parsed.identifier.start, parsed.identifier.end - parsed.identifier.start);
}
