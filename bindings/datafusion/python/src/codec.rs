//! Taking filters across the FFI, where they travel as protobuf and name their functions.
//!
//! The session's own codec would look those up in a copy of all its functions, made for each call,
//! and fails once the session is gone. A translation needs no more than their names.

use std::sync::{Arc, LazyLock};

use arrow::datatypes::{DataType, FieldRef, SchemaRef};
use datafusion::catalog::TableProvider;
use datafusion::common::{TableReference, not_impl_err};
use datafusion::error::Result;
use datafusion::execution::{TaskContext, TaskContextProvider};
use datafusion::functions::core::get_field;
use datafusion::logical_expr::{
    ColumnarValue, Extension, HigherOrderFunctionArgs, HigherOrderReturnFieldArgs,
    HigherOrderSignature, HigherOrderUDF, HigherOrderUDFImpl, LambdaParametersProgress,
    LogicalPlan, ScalarUDF, ValueOrLambda, Volatility, create_udf,
};
use datafusion_ffi::table_provider::FFI_TableProvider;
use datafusion_proto::logical_plan::LogicalExtensionCodec;

use crate::plan_ffi::EMPTY_CONTEXT;

struct EmptyContext;

impl TaskContextProvider for EmptyContext {
    fn task_ctx(&self) -> Arc<TaskContext> {
        EMPTY_CONTEXT.clone()
    }
}

/// The FFI holds it only weakly.
static CONTEXT: LazyLock<Arc<EmptyContext>> = LazyLock::new(|| Arc::new(EmptyContext));

#[derive(Debug)]
struct NamesOnly;

fn refuse<T>() -> Result<T> {
    not_impl_err!("lakescan takes only filters from DataFusion")
}

/// Stands for any function that takes a lambda.
#[derive(Debug, Eq, Hash, PartialEq)]
struct HigherOrder(HigherOrderSignature);

impl HigherOrderUDFImpl for HigherOrder {
    fn name(&self) -> &str {
        "higher_order_function"
    }

    fn signature(&self) -> &HigherOrderSignature {
        &self.0
    }

    fn lambda_parameters(
        &self,
        _: usize,
        _: &[ValueOrLambda<FieldRef, Option<FieldRef>>],
    ) -> Result<LambdaParametersProgress> {
        refuse()
    }

    fn return_field_from_args(&self, _: HigherOrderReturnFieldArgs) -> Result<FieldRef> {
        refuse()
    }

    fn invoke_with_args(&self, _: HigherOrderFunctionArgs) -> Result<ColumnarValue> {
        refuse()
    }
}

impl LogicalExtensionCodec for NamesOnly {
    fn try_decode_higher_order_function(&self, _: &str, _: &[u8]) -> Result<Arc<HigherOrderUDF>> {
        let function = HigherOrder(HigherOrderSignature::variadic_any(Volatility::Volatile));
        Ok(Arc::new(HigherOrderUDF::new_from_impl(function)))
    }

    fn try_decode_udf(&self, name: &str, _: &[u8]) -> Result<Arc<ScalarUDF>> {
        // No other function is in a filter that the provider may have to apply.
        if name == "get_field" {
            return Ok(get_field());
        }
        let (arguments, body) = (Vec::new(), Arc::new(|_: &[_]| refuse()));
        let function = create_udf(name, arguments, DataType::Null, Volatility::Volatile, body);
        Ok(Arc::new(function))
    }

    fn try_decode(&self, _: &[u8], _: &[LogicalPlan], _: &TaskContext) -> Result<Extension> {
        refuse()
    }

    fn try_encode(&self, _: &Extension, _: &mut Vec<u8>) -> Result<()> {
        refuse()
    }

    fn try_decode_table_provider(
        &self,
        _: &[u8],
        _: &TableReference,
        _: SchemaRef,
        _: &TaskContext,
    ) -> Result<Arc<dyn TableProvider>> {
        refuse()
    }

    fn try_encode_table_provider(
        &self,
        _: &TableReference,
        _: Arc<dyn TableProvider>,
        _: &mut Vec<u8>,
    ) -> Result<()> {
        refuse()
    }
}

pub fn exported(table: Arc<dyn TableProvider>) -> FFI_TableProvider {
    let context: Arc<dyn TaskContextProvider> = CONTEXT.clone();
    FFI_TableProvider::new(table, true, None, &context, Some(Arc::new(NamesOnly)))
}
