// The precompiled header that the tests share needs a source file to belong to.
