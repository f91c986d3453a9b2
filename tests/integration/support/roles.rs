//! Holds every call that a function makes, in every test, to its role in `template.yaml`.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use club_office::local::gateway::Function;
use serde_json::Value;
use shared::Result;
use shared::platform::files::Files;
use shared::platform::mail::{Mail, Mailer};
use shared::platform::secrets::Secrets;
use shared::platform::services::{Handover, Services};
use shared::platform::texts::Texter;

use super::template::{allows, title_case};

const SECRET: &str = "arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${AWS::StackName}/";
const SENDER: &str = "arn:${AWS::Partition}:ses:${AWS::Region}:${AWS::AccountId}:identity/sender";

/// The calls that AWS would have denied. A [`super::World`] fails its test if there are any.
pub type Denials = Arc<Mutex<BTreeSet<String>>>;

#[derive(Clone, Debug)]
pub struct Role {
    pub function: Function,
    pub denials: Denials,
}

impl Role {
    fn check(&self, action: &str, resource: &str) {
        if !allows(self.function, action, resource) {
            self.denials.lock().unwrap().insert(format!("{}: {action} on {resource}", self.function.name()));
        }
    }

    /// A transaction needs the permission for each of its items, not one of its own.
    pub fn check_dynamodb(&self, operation: &str, input: &Value) {
        let check = |operation: &str, table: &str, index: Option<&str>| {
            let table = format!("{}Table.Arn", title_case(table.rsplit('-').next().unwrap()));
            self.check(
                &format!("dynamodb:{operation}"),
                &index.map_or(table.clone(), |index| format!("${{{table}}}/index/{index}")),
            );
        };
        match operation {
            "TransactWriteItems" => {
                for (kind, item) in
                    input["TransactItems"].as_array().unwrap().iter().flat_map(|item| item.as_object().unwrap())
                {
                    check(&format!("{kind}Item"), item["TableName"].as_str().unwrap(), None);
                }
            }
            "BatchGetItem" => {
                input["RequestItems"].as_object().unwrap().keys().for_each(|table| check(operation, table, None))
            }
            _ => check(operation, input["TableName"].as_str().unwrap(), input["IndexName"].as_str()),
        }
    }

    pub fn files(&self, files: Arc<dyn Files>) -> Arc<dyn Files> {
        Arc::new(Checked(self.clone(), files))
    }

    pub fn services(&self, services: &Services) -> Services {
        let secrets: Arc<dyn Secrets> = Arc::new(Checked(self.clone(), services.secrets.clone()));
        Services {
            mailer: services.mailer.clone().map(|mailer| Arc::new(Checked(self.clone(), mailer)) as _),
            texter: services.texter.clone().map(|texter| Arc::new(Checked(self.clone(), texter)) as _),
            secrets,
            ..services.clone()
        }
    }
}

/// A stand-in for an AWS service, with each method checked as the calls that its AWS form makes.
struct Checked<T: ?Sized>(Role, Arc<T>);

fn object(path: &str) -> String {
    format!("${{FilesBucket.Arn}}/{path}")
}

#[async_trait]
impl Files for Checked<dyn Files> {
    async fn put(&self, path: &str, bytes: Vec<u8>) -> Result<()> {
        self.0.check("s3:PutObject", &object(path));
        self.1.put(path, bytes).await
    }

    async fn get(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.0.check("s3:GetObject", &object(path));
        self.1.get(path).await
    }

    async fn delete(&self, path: &str) -> Result<()> {
        self.0.check("s3:DeleteObject", &object(path));
        self.1.delete(path).await
    }

    async fn list(&self, prefix: &str) -> Result<Vec<String>> {
        self.0.check("s3:ListBucket", "FilesBucket.Arn");
        self.1.list(prefix).await
    }

    async fn download_url(&self, path: &str, file_name: &str) -> Result<Option<String>> {
        self.0.check("s3:GetObject", &object(path));
        self.1.download_url(path, file_name).await
    }
}

#[async_trait]
impl Secrets for Checked<dyn Secrets> {
    async fn get(&self, name: &str) -> Result<Option<String>> {
        self.0.check("secretsmanager:GetSecretValue", &format!("{SECRET}{name}"));
        self.1.get(name).await
    }

    async fn put(&self, name: &str, value: &str) -> Result<()> {
        self.0.check("secretsmanager:PutSecretValue", &format!("{SECRET}{name}"));
        self.0.check("secretsmanager:CreateSecret", &format!("{SECRET}{name}"));
        self.1.put(name, value).await
    }

    async fn delete(&self, name: &str) -> Result<()> {
        self.0.check("secretsmanager:DeleteSecret", &format!("{SECRET}{name}"));
        self.1.delete(name).await
    }
}

#[async_trait]
impl Mailer for Checked<dyn Mailer> {
    async fn send(&self, mail: &Mail) -> Handover {
        self.0.check("ses:SendEmail", SENDER);
        self.1.send(mail).await
    }

    async fn per_second(&self) -> Option<u32> {
        self.0.check("ses:GetAccount", "account");
        self.1.per_second().await
    }
}

#[async_trait]
impl Texter for Checked<dyn Texter> {
    async fn send(&self, phone: &str, body: &str) -> Handover {
        self.0.check("sns:Publish", "phone number");
        self.1.send(phone, body).await
    }

    fn per_second(&self) -> Option<u32> {
        self.1.per_second()
    }
}
