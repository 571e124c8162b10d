//! Connects `on_gone` to a ledger, and hides the type of what is owed from the engine.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;

use crate::domain::digest;
use crate::{ApiError, Cache, Failure, Kind, Ledger, Object, Owed, Term};

/// Records what an object owes.
pub(super) type Recorder<K> =
    Box<dyn Fn(Arc<Object<K>>) -> BoxFuture<'static, Result<(), ApiError>> + Send + Sync>;

/// Opens the ledger for a term. Gives its recorder, and the future that pays its debts.
pub(super) type Starter<K> = Arc<
    dyn Fn(Term, Cache<K>) -> BoxFuture<'static, (Recorder<K>, BoxFuture<'static, ()>)>
        + Send
        + Sync,
>;

pub(super) fn starter<K, T, Fut>(
    owed: impl Fn(&K) -> Option<T> + Send + Sync + 'static,
    pay: impl Fn(T) -> Fut + Send + Sync + 'static,
) -> Starter<K>
where
    K: Kind<DynamicType = ()>,
    T: Owed,
    Fut: Future<Output = Result<(), Failure>> + Send + 'static,
{
    let (owed, pay) = (Arc::new(owed), Arc::new(pay));
    Arc::new(move |term, owners| {
        let (owed, pay) = (owed.clone(), pay.clone());
        let start = async move {
            let ledger = Ledger::<T>::open(&term).await;
            let paying = ledger.clone().settle_with(owners, move |owed| pay(owed)).boxed();
            let record: Recorder<K> = Box::new(move |object| {
                let (ledger, owed) =
                    (ledger.clone(), object.body().ok().and_then(|body| owed(body)));
                let record = async move {
                    let Some(owed) = owed else { return Ok(()) };
                    let mut json = serde_json::to_value(&owed)?;
                    json.sort_all_objects();
                    ledger.record(&object, &digest(&json.to_string()), owed).await
                };
                record.boxed()
            });
            (record, paying)
        };
        start.boxed()
    })
}
