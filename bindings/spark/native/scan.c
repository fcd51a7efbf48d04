/* The methods of lakescan.spark.scan.Native: a scan of splits whose files the JVM reads.
 *
 * The library calls back only on the thread that called it, so each entry point leaves its JNIEnv
 * in the scan. What a callback throws is kept, and thrown again once the library has unwound.
 * Text crosses as bytes, since JNI's own strings are not UTF-8. */
#include <jni.h>
#include <lakescan/lakescan.h>
#include <stdlib.h>
#include <string.h>

#define PACKAGE "lakescan/spark/scan/"

typedef struct java_scan {
    JNIEnv *env;
    jobject storage;   /* opens the files */
    jthrowable thrown; /* by a callback, during the call under way */
    lakescan_scan *scan;
    struct ArrowArrayStream stream;
    struct ArrowArray batch; /* the one that the JVM is reading */
} java_scan;

/* Set once, when the library is loaded. One context lets all tasks share a buffer pool. */
static lakescan_context *context;
static struct {
    jclass failure;
    jmethodID new_failure, open, size, read, close;
} java;

static java_scan *enter(JNIEnv *env, jlong handle) {
    java_scan *self = (java_scan *)(intptr_t)handle; // NOLINT(performance-no-int-to-ptr)
    self->env = env;
    return self;
}

static jbyteArray bytes_of(JNIEnv *env, const char *text) {
    const jsize length = (jsize)strlen(text);
    jbyteArray bytes = (*env)->NewByteArray(env, length);
    if (bytes) {
        (*env)->SetByteArrayRegion(env, bytes, 0, length, (const jbyte *)text);
    }
    return bytes;
}

static void throw_failure(JNIEnv *env, lakescan_status code, const char *message) {
    jbyteArray bytes = (*env)->ExceptionCheck(env) ? NULL : bytes_of(env, message);
    const jboolean unsupported = code == LAKESCAN_UNSUPPORTED;
    jobject failure =
        bytes ? (*env)->NewObject(env, java.failure, java.new_failure, bytes, unsupported) : NULL;
    if (failure) {
        (*env)->Throw(env, failure);
    }
}

/* Ends a callback. */
static lakescan_status catch_thrown(java_scan *self) {
    JNIEnv *env = self->env;
    if (!(*env)->ExceptionCheck(env)) {
        return LAKESCAN_OK;
    }
    jthrowable thrown = (*env)->ExceptionOccurred(env);
    (*env)->ExceptionClear(env);
    if (!self->thrown) {
        self->thrown = (*env)->NewGlobalRef(env, thrown);
    }
    (*env)->DeleteLocalRef(env, thrown);
    return LAKESCAN_IO;
}

/* Ends an entry point. */
static void leave(java_scan *self, lakescan_status status, const lakescan_error *error) {
    JNIEnv *env = self->env;
    if (self->thrown) {
        (*env)->Throw(env, self->thrown);
        (*env)->DeleteGlobalRef(env, self->thrown);
        self->thrown = NULL;
    } else if (status != LAKESCAN_OK) {
        throw_failure(env, status, error->message);
    }
}

static lakescan_status open_file(void *state, const char *location, void **file,
                                 lakescan_error *error) {
    (void)error;
    java_scan *self = state;
    JNIEnv *env = self->env;
    jbyteArray name = bytes_of(env, location);
    jobject opened = name ? (*env)->CallObjectMethod(env, self->storage, java.open, name) : NULL;
    const lakescan_status status = catch_thrown(self);
    *file = status == LAKESCAN_OK ? (*env)->NewGlobalRef(env, opened) : NULL;
    (*env)->DeleteLocalRef(env, opened);
    (*env)->DeleteLocalRef(env, name);
    return status == LAKESCAN_OK && !*file ? LAKESCAN_OUT_OF_MEMORY : status;
}

static lakescan_status size_of_file(void *state, void *file, int64_t *size, lakescan_error *error) {
    (void)error;
    java_scan *self = state;
    *size = (*self->env)->CallLongMethod(self->env, file, java.size);
    return catch_thrown(self);
}

static lakescan_status read_file(void *state, void *file, int64_t offset, size_t length, void *out,
                                 lakescan_error *error) {
    (void)error;
    java_scan *self = state;
    JNIEnv *env = self->env;
    (*env)->CallVoidMethod(env, file, java.read, (jlong)offset, (jlong)length,
                           (jlong)(intptr_t)out);
    return catch_thrown(self);
}

static void close_file(void *state, void *file) {
    java_scan *self = state;
    (*self->env)->CallVoidMethod(self->env, file, java.close);
    catch_thrown(self);
    (*self->env)->DeleteGlobalRef(self->env, file);
}

static lakescan_status parse_split(JNIEnv *env, jobjectArray texts, jsize index,
                                   lakescan_split **split, lakescan_error *error) {
    jbyteArray text = (*env)->GetObjectArrayElement(env, texts, index);
    jbyte *json = (*env)->GetByteArrayElements(env, text, NULL);
    lakescan_status status = LAKESCAN_OUT_OF_MEMORY;
    if (json) {
        const size_t length = (size_t)(*env)->GetArrayLength(env, text);
        status = lakescan_split_parse((const char *)json, length, split, error);
        (*env)->ReleaseByteArrayElements(env, text, json, JNI_ABORT);
    }
    (*env)->DeleteLocalRef(env, text);
    return status;
}

static lakescan_status create_scan(java_scan *self, jobjectArray texts,
                                   const lakescan_options *options, lakescan_error *error) {
    const jsize count = (*self->env)->GetArrayLength(self->env, texts);
    lakescan_split **splits = calloc((size_t)count + 1, sizeof *splits);
    lakescan_status status = splits ? LAKESCAN_OK : LAKESCAN_OUT_OF_MEMORY;
    for (jsize i = 0; status == LAKESCAN_OK && i < count; i++) {
        status = parse_split(self->env, texts, i, &splits[i], error);
    }
    if (status == LAKESCAN_OK) {
        status = lakescan_scan_create_from_splits(context, (const lakescan_split *const *)splits,
                                                  (size_t)count, options, &self->scan, error);
    }
    for (jsize i = 0; splits && i < count; i++) {
        lakescan_split_release(splits[i]);
    }
    free(splits);
    return status;
}

static jlong create(JNIEnv *env, jobject native, jobject storage) {
    (void)native;
    java_scan *self = calloc(1, sizeof *self);
    if (!self || !(self->storage = (*env)->NewGlobalRef(env, storage))) {
        free(self);
        throw_failure(env, LAKESCAN_OUT_OF_MEMORY, "out of memory");
        return 0;
    }
    return (jlong)(intptr_t)self;
}

static void start(JNIEnv *env, jobject native, jlong handle, jobjectArray splits) {
    (void)native;
    java_scan *self = enter(env, handle);
    const lakescan_io io = {sizeof io,    self,      open_file,
                            size_of_file, read_file, .close = close_file};
    lakescan_error error = {.message = "out of memory"};
    lakescan_options *options = NULL;
    lakescan_status status = lakescan_options_create(&options, &error);
    if (status == LAKESCAN_OK) {
        status = lakescan_options_set_io(options, &io, &error);
    }
    if (status == LAKESCAN_OK) {
        status = create_scan(self, splits, options, &error);
    }
    if (status == LAKESCAN_OK) {
        status = lakescan_scan_stream(self->scan, &self->stream, &error);
    }
    lakescan_options_release(options);
    leave(self, status, &error);
}

static void release_batch(java_scan *self) {
    if (self->batch.release) {
        self->batch.release(&self->batch);
    }
}

static jlong next(JNIEnv *env, jobject native, jlong handle) {
    (void)native;
    java_scan *self = enter(env, handle);
    lakescan_error error;
    release_batch(self);
    lakescan_status status = LAKESCAN_OK;
    if (self->stream.get_next(&self->stream, &self->batch) != 0) {
        self->batch.release = NULL;
        status = lakescan_stream_error(&self->stream, &error);
    }
    leave(self, status, &error);
    return self->batch.release ? (jlong)(intptr_t)&self->batch : 0;
}

static jlong metric(JNIEnv *env, jobject native, jlong handle, jstring name) {
    (void)native;
    const java_scan *self = enter(env, handle);
    const char *text = self->scan ? (*env)->GetStringUTFChars(env, name, NULL) : NULL;
    if (!text) {
        return 0;
    }
    const int64_t value = lakescan_scan_metric(self->scan, text);
    (*env)->ReleaseStringUTFChars(env, name, text);
    return value;
}

static void release(JNIEnv *env, jobject native, jlong handle) {
    (void)native;
    java_scan *self = enter(env, handle);
    release_batch(self);
    if (self->stream.release) {
        self->stream.release(&self->stream);
    }
    lakescan_scan_release(self->scan);
    (*env)->DeleteGlobalRef(env, self->storage);
    leave(self, LAKESCAN_OK, NULL);
    free(self);
}

static jmethodID find_method(JNIEnv *env, const char *class_name, const char *name,
                             const char *signature) {
    jclass owner = (*env)->ExceptionCheck(env) ? NULL : (*env)->FindClass(env, class_name);
    return owner ? (*env)->GetMethodID(env, owner, name, signature) : NULL;
}

static int bind_java(JNIEnv *env) {
    const JNINativeMethod methods[] = {
        {"create", "(L" PACKAGE "Storage;)J", __extension__(void *) create},
        {"start", "(J[[B)V", __extension__(void *) start},
        {"next", "(J)J", __extension__(void *) next},
        {"metric", "(JLjava/lang/String;)J", __extension__(void *) metric},
        {"release", "(J)V", __extension__(void *) release}};
    java.new_failure = find_method(env, PACKAGE "LakescanException", "<init>", "([BZ)V");
    java.open = find_method(env, PACKAGE "Storage", "openNative", "([B)L" PACKAGE "OpenFile;");
    java.size = find_method(env, PACKAGE "OpenFile", "size", "()J");
    java.read = find_method(env, PACKAGE "OpenFile", "readNative", "(JJJ)V");
    java.close = find_method(env, PACKAGE "OpenFile", "close", "()V");
    jclass failure = java.close ? (*env)->FindClass(env, PACKAGE "LakescanException") : NULL;
    java.failure = failure ? (*env)->NewGlobalRef(env, failure) : NULL;
    jclass owner = java.failure ? (*env)->FindClass(env, PACKAGE "Native$") : NULL;
    return owner && !(*env)->RegisterNatives(env, owner, methods, sizeof methods / sizeof *methods);
}

static lakescan_status create_context(lakescan_error *error) {
    /* Spark's tasks are the threads. The limit caps a batch at 16 MiB and the pool at 64 MiB. */
    static const char *const SETTINGS[][2] = {{"threads", "1"}, {"memory_limit", "256MiB"}};
    lakescan_options *options = NULL;
    lakescan_status status = lakescan_options_create(&options, error);
    for (size_t i = 0; status == LAKESCAN_OK && i < sizeof SETTINGS / sizeof *SETTINGS; i++) {
        status = lakescan_options_set(options, SETTINGS[i][0], SETTINGS[i][1], error);
    }
    if (status == LAKESCAN_OK) {
        status = lakescan_context_create(options, &context, error);
    }
    lakescan_options_release(options);
    return status;
}

JNIEXPORT jint JNI_OnLoad(JavaVM *vm, void *reserved) {
    (void)reserved;
    JNIEnv *env = NULL;
    lakescan_error error;
    if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) != JNI_OK || !bind_java(env)) {
        return JNI_ERR;
    }
    if (create_context(&error) != LAKESCAN_OK) {
        throw_failure(env, error.code, error.message);
        return JNI_ERR;
    }
    return JNI_VERSION_1_8;
}
