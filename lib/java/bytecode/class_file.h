/* A class file, as chapter 4 of the Java Virtual Machine Specification lays it out. The JVM has not
 * checked it yet, so it may hold anything. */
#ifndef JAVA_BYTECODE_CLASS_FILE_H
#define JAVA_BYTECODE_CLASS_FILE_H

#include "lib/java/bytecode/bytes.h"

#define NEWEST_KNOWN_VERSION 69 /* Java 25 */

enum constant_tag {
    TAG_UTF8 = 1,
    TAG_INTEGER = 3,
    TAG_LONG = 5,
    TAG_DOUBLE = 6,
    TAG_CLASS = 7,
    TAG_METHOD = 10,
    TAG_NAME_AND_TYPE = 12,
};

enum access_flag {
    ACCESS_STATIC = 0x8,
    ACCESS_BRIDGE = 0x40,
    ACCESS_SYNTHETIC = 0x1000,
};

struct class_file {
    struct bytes whole;
    unsigned version;
    uint32_t *constant_offsets; /* 0 for a number that is not in use */
    unsigned constant_count;
    struct bytes constants, before_methods, methods, after_methods; /* without their counts */
    unsigned this_class, super_class, method_count;
    struct bytes source_file;

    struct buffer added_constants;
    unsigned added_count;
};

struct attribute {
    struct bytes whole, content;
    unsigned name;
};

struct method {
    struct bytes whole;
    unsigned access;
    struct bytes name, descriptor;
    struct attribute code; /* its name is 0 if there is none */
    struct bytes annotations;
};

/* Returns NULL, or why the class cannot be read. Close it either way. */
const char *class_open(struct class_file *class, const uint8_t *bytes, size_t size);
void class_close(struct class_file *class);

/* What follows the tag; it has failed unless the constant is of that kind. */
struct bytes class_constant(const struct class_file *class, unsigned index, enum constant_tag tag);

/* The text of a UTF8 constant, and the name of a class constant. */
struct bytes class_text(const struct class_file *class, unsigned index);
struct bytes class_name(const struct class_file *class, unsigned index);
bool text_is(struct bytes text, const char *expected);
bool text_starts(struct bytes text, const char *prefix);
struct bytes text_of(const char *text);

struct attribute take_attribute(struct bytes *in);
struct method take_method(const struct class_file *class, struct bytes *in);

/* Takes one type of a descriptor, such as "I" or "[Ljava/lang/String;". Empty at ')'. */
struct bytes take_type(struct bytes *descriptor);

/* 0 if the class does not say. */
unsigned method_first_line(const struct class_file *class, const struct method *method);

/* Whether it is among those that have no values and come first. */
bool method_has_annotation(const struct class_file *class, const struct method *method,
                           const char *type);

/* These give the new constant's number, which may lie beyond what a class file can hold. */
unsigned class_add_text(struct class_file *class, struct bytes text);
unsigned class_add_class(struct class_file *class, struct bytes name);
unsigned class_add_integer(struct class_file *class, uint32_t value);
unsigned class_add_method(struct class_file *class, unsigned owner, const char *name,
                          const char *descriptor);

/* The class with its added constants and these methods. */
void class_write(const struct class_file *class, const struct buffer *methods, struct buffer *out);

#endif
