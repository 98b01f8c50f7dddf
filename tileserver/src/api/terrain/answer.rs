//! A measurement as JSON or CSV.

use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use terra_mosaic::LengthUnit;

use crate::access::RequestContext;
use crate::reply::{ApiError, JSON, Result};
use crate::request::Params;

pub const CSV: &str = "text/csv; charset=utf-8";

#[derive(Clone, Copy)]
pub enum AnswerFormat {
    Json,
    Csv(LengthUnit),
}

impl AnswerFormat {
    pub fn of(params: &Params) -> Result<Self> {
        let unit = params.optional("unit")?.unwrap_or_default();
        match params.keyword("format").as_deref() {
            None | Some("json") => Ok(Self::Json),
            Some("csv") => Ok(Self::Csv(unit)),
            Some(_) => Err(ApiError::invalid("format", "expected json or csv")),
        }
    }

    /// `stem` names the file that a browser saves.
    pub fn reply<T: Serialize>(
        self,
        context: &RequestContext,
        params: &Params,
        stem: &str,
        measured: Result<T>,
        to_csv: fn(&T, LengthUnit) -> terra_mosaic::Result<String>,
    ) -> Result<Response> {
        let measured = match measured {
            Err(ApiError::NoImagery) => return no_data(params),
            measured => measured?,
        };
        Ok(match self {
            Self::Json => {
                let json = serde_json::to_vec(&measured).map_err(ApiError::internal)?;
                ([(header::CONTENT_TYPE, JSON)], context.budgeted(json.into())?).into_response()
            }
            Self::Csv(unit) => {
                let disposition = format!("attachment; filename=\"{stem}.csv\"");
                let headers = [(header::CONTENT_TYPE, CSV.to_owned()), (header::CONTENT_DISPOSITION, disposition)];
                (headers, context.budgeted(to_csv(&measured, unit)?.into())?).into_response()
            }
        })
    }
}

pub fn no_data(params: &Params) -> Result<Response> {
    params.no_imagery().map_err(|_| ApiError::NothingToMeasure)
}
