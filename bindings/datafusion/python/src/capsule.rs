//! Python's capsules. The caller of each function holds the GIL.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::null_mut;

pub type Object = *mut c_void;

unsafe extern "C" {
    static PyExc_RuntimeError: Object;
    fn PyErr_SetString(kind: Object, message: *const c_char);
    fn PyCapsule_GetPointer(capsule: Object, name: *const c_char) -> *mut c_void;
    fn PyCapsule_New(
        content: *mut c_void,
        name: *const c_char,
        destroy: unsafe extern "C" fn(Object),
    ) -> Object;
}

pub trait Capsuled {
    const NAME: &CStr;
}

/// Null, with an exception set, unless it is a capsule of that name.
pub unsafe fn content(capsule: Object, name: &CStr) -> *mut c_void {
    // SAFETY: Python checks the object's type.
    unsafe { PyCapsule_GetPointer(capsule, name.as_ptr()) }
}

pub unsafe fn wrap<T: Capsuled>(value: T) -> Object {
    unsafe extern "C" fn destroy<T: Capsuled>(capsule: Object) {
        // SAFETY: the capsule is one of `wrap`'s.
        drop(unsafe { Box::from_raw(content(capsule, T::NAME).cast::<T>()) });
    }
    let value = Box::into_raw(Box::new(value)).cast();
    // SAFETY: the name is static, and the capsule owns the value.
    unsafe { PyCapsule_New(value, T::NAME.as_ptr(), destroy::<T>) }
}

pub unsafe fn raise(message: &str) -> Object {
    let message = CString::new(message).unwrap_or_default();
    // SAFETY: Python copies the text.
    unsafe { PyErr_SetString(PyExc_RuntimeError, message.as_ptr()) };
    null_mut()
}
