//! The tables. A test holds their definitions equal to `template.yaml`.

use aws_sdk_dynamodb::error::BuildError;
use aws_sdk_dynamodb::operation::create_table::builders::CreateTableFluentBuilder;
use aws_sdk_dynamodb::types::{
    AttributeDefinition, BillingMode, KeySchemaElement, KeyType, LocalSecondaryIndex, Projection, ProjectionType,
    ScalarAttributeType, TimeToLiveSpecification,
};
use serde::{Deserialize, Serialize};

use super::Store;
use crate::platform::aws;
use crate::{Error, Result};

/// The data table's local index of roster items, by the revision that last wrote them.
pub const CHANGES_INDEX: &str = "changes";

pub mod attribute {
    pub const PARTITION: &str = "pk";
    pub const SORT: &str = "sk";
    pub const FORMAT: &str = "fmt";
    pub const VERSION: &str = "ver";
    pub const DOCUMENT: &str = "doc";
    pub const EXPIRES: &str = "exp";
    pub const REVISION: &str = "rev";
}

/// Tables divide records by who may read and write them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Table {
    /// What a tenant's keys may see.
    Data,
    /// What no key may see: private fields, donors, accounts.
    Private,
    /// Keys, grants, codes and clients. The API functions can only read it.
    Credentials,
    /// Confirm tokens and counters.
    Transient,
    /// The worker's queue.
    Work,
}

impl Table {
    pub const ALL: [Self; 5] = [Self::Data, Self::Private, Self::Credentials, Self::Transient, Self::Work];

    pub fn name(self) -> &'static str {
        match self {
            Self::Data => "data",
            Self::Private => "private",
            Self::Credentials => "credentials",
            Self::Transient => "transient",
            Self::Work => "work",
        }
    }
}

impl Store {
    /// Makes whichever tables an emulator lacks. On AWS the template makes them.
    pub async fn create_missing_tables(&self) -> Result<()> {
        for table in Table::ALL {
            match self.definition(table).map_err(Error::internal)?.send().await {
                Ok(_) => self.enable_expiry(table).await?,
                Err(error) if error.as_service_error().is_some_and(|e| e.is_resource_in_use_exception()) => {}
                Err(error) => return Err(aws::failure("CreateTable", &error)),
            }
        }
        Ok(())
    }

    fn definition(&self, table: Table) -> Result<CreateTableFluentBuilder, BuildError> {
        let define = |name, kind| AttributeDefinition::builder().attribute_name(name).attribute_type(kind).build();
        let key = |name, kind| KeySchemaElement::builder().attribute_name(name).key_type(kind).build();
        let definition = (self.client.create_table().table_name(self.table_name(table)))
            .billing_mode(BillingMode::PayPerRequest)
            .attribute_definitions(define(attribute::PARTITION, ScalarAttributeType::S)?)
            .attribute_definitions(define(attribute::SORT, ScalarAttributeType::S)?)
            .key_schema(key(attribute::PARTITION, KeyType::Hash)?)
            .key_schema(key(attribute::SORT, KeyType::Range)?);
        if table != Table::Data {
            return Ok(definition);
        }
        let changes = LocalSecondaryIndex::builder()
            .index_name(CHANGES_INDEX)
            .key_schema(key(attribute::PARTITION, KeyType::Hash)?)
            .key_schema(key(attribute::REVISION, KeyType::Range)?)
            .projection(Projection::builder().projection_type(ProjectionType::All).build());
        Ok(definition
            .attribute_definitions(define(attribute::REVISION, ScalarAttributeType::N)?)
            .local_secondary_indexes(changes.build()?))
    }

    async fn enable_expiry(&self, table: Table) -> Result<()> {
        let expiry = TimeToLiveSpecification::builder().attribute_name(attribute::EXPIRES).enabled(true).build();
        let request = self.client.update_time_to_live().table_name(self.table_name(table));
        let sent = request.time_to_live_specification(expiry.map_err(Error::internal)?).send().await;
        sent.map(drop).map_err(|error| aws::failure("UpdateTimeToLive", &error))
    }
}
