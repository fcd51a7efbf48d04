//! The provider's tests, in one program since each is slow to link. They read the tables of
//! `write_tables.py`.

mod catalog;
mod execution;
mod manual;
mod mock;
mod planning;
mod random;
mod support;
