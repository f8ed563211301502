//! The values of parameters that come as data. `js/data.js` writes them.

use pipsum::{Data, ParseOptions, Result};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Given {
    Number(String),
    Text(String),
    Roll(String),
    List(Vec<Given>),
    Pool(Vec<(Given, u64)>),
    Record(Vec<(String, Given)>),
}

impl Given {
    /// Rolls are read with `options`.
    pub(crate) fn data(&self, options: &ParseOptions) -> Result<Data> {
        match self {
            Self::Number(digits) => Ok(digits.parse::<pipsum::Total>()?.into()),
            Self::Text(text) => Ok(Data::text(text)),
            Self::Roll(formula) => Ok((&options.parse(formula)?).into()),
            Self::List(items) => {
                Data::list(items.iter().map(|it| it.data(options)).collect::<Result<Vec<_>>>()?)
            }
            Self::Pool(items) => {
                let item = |(item, copies): &(Self, u64)| Ok((item.data(options)?, *copies));
                Data::pool(items.iter().map(item).collect::<Result<Vec<_>>>()?)
            }
            Self::Record(fields) => {
                let field = |(name, it): &(String, Self)| Ok((name.clone(), it.data(options)?));
                Data::record(fields.iter().map(field).collect::<Result<Vec<_>>>()?)
            }
        }
    }
}
